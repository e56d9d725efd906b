# make        builds ./@PROGRAM@
# make run    runs it on the example data: on the GPU or, with none, on gpulab's simulator
# make check  runs the public part of the grading, with gpulab

NVCC ?= nvcc
NVCCFLAGS ?= -O3 -g -lineinfo -arch=sm_75
SOURCES := $(wildcard *.cu *.cpp *.cc *.cxx *.c)
HEADERS := $(wildcard *.hpp *.h *.cuh)

@PROGRAM@: $(SOURCES) $(HEADERS)
	$(NVCC) -std=c++20 -rdc=true $(NVCCFLAGS) $(SOURCES) -o $@@LINK@

ifeq ($(shell nvidia-smi -L 2>/dev/null | grep -c '^GPU'),0)
run:
	gpulab run --quick $(SOURCES)@RUN_OPTIONS@
else
run: @PROGRAM@
	./@PROGRAM@@ARGUMENTS@
endif

check:
	gpulab check

clean:
	rm -f @PROGRAM@

.PHONY: run check clean
