# make        builds ./@LAB@
# make run    runs it on the example data
# make check  runs the public part of the grading (this alone needs gpulab)

NVCC ?= nvcc
NVCCFLAGS ?= -O3 -g -lineinfo -arch=sm_75
SOURCES := $(wildcard *.cu *.cpp)
HEADERS := $(wildcard *.hpp *.h *.cuh)

@LAB@: $(SOURCES) $(HEADERS)
	$(NVCC) -std=c++20 -rdc=true $(NVCCFLAGS) $(SOURCES) -o $@

run: @LAB@
	./@LAB@

check:
	gpulab check

clean:
	rm -f @LAB@

.PHONY: run check clean
