# make        builds ./@LAB@
# make run    runs it on the example data
# make check  runs the public part of the grading (this alone needs gpulab)

CXXFLAGS ?= -O3 -g -Wall -march=native -fno-math-errno
# This builds for the host. For an NVIDIA GPU, with GCC's offloading compiler:
#   make OFFLOAD='-foffload=nvptx-none -foffload-options=nvptx-none=-misa=sm_75 -no-pie -fcf-protection=none -fno-stack-protector'
OFFLOAD ?= -foffload=disable
SOURCES := $(wildcard *.cpp)
HEADERS := $(wildcard *.hpp *.h *.cuh)

@LAB@: $(SOURCES) $(HEADERS)
	$(CXX) -std=c++20 -fopenacc $(OFFLOAD) $(CXXFLAGS) $(SOURCES) -o $@ $(LDFLAGS)

run: @LAB@
	./@LAB@

check:
	gpulab check

clean:
	rm -f @LAB@

.PHONY: run check clean
