# make               builds ./@PROGRAM@
# make run           runs it on the example data, on gpulab's simulator if there is no GPU
# make run ARGS="…"  runs it with other arguments
# make check         runs the public part of the grading, with gpulab

NVCC ?= nvcc
NVCCFLAGS ?= -O3 -g -lineinfo -arch=sm_@ARCHITECTURE@
ARGS ?=@ARGUMENTS@

@FIND_SOURCES@
HEADERS := $(wildcard *.hpp *.h *.cuh)

@PROGRAM@: $(SOURCES) $(HEADERS)
	$(NVCC) -std=c++20 -rdc=true $(NVCCFLAGS) -I. $(SOURCES) -o $@@LINK@

ifeq ($(shell nvidia-smi -L 2>/dev/null | grep -c '^GPU'),0)
run:
	gpulab run --quick --arch sm_@ARCHITECTURE@ $(SOURCES) --flags="@LINK@" -- $(ARGS)
else
run: @PROGRAM@
	./@PROGRAM@ $(ARGS)
endif

check:
	gpulab check

clean:
	rm -f @PROGRAM@

.PHONY: run check clean
