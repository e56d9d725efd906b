# make               builds ./@PROGRAM@
# make run           runs it on the example data
# make run ARGS="…"  runs it with other arguments
# make check         runs the public part of the grading (this alone needs gpulab)

CXXFLAGS ?= -O3 -g -Wall -march=native -fno-math-errno
# With GCC's offloading compiler, the program uses an NVIDIA GPU if there is one. Else it uses the host.
ifneq ($(wildcard $(shell $(CXX) -print-file-name=accel/nvptx-none/mkoffload)),)
OFFLOAD ?= -foffload=nvptx-none -foffload-options=-lm -foffload-options=nvptx-none=-misa=sm_75 \
  -foffload-options=nvptx-none=-Wa,--no-verify -no-pie -fcf-protection=none -fno-stack-protector
endif
OFFLOAD ?= -foffload=disable
ARGS ?=@ARGUMENTS@

@FIND_SOURCES@
HEADERS := $(wildcard *.hpp *.h *.cuh)

@PROGRAM@: $(SOURCES) $(HEADERS)
	$(CXX) @LANGUAGE_FLAG@ -fopenacc $(OFFLOAD) $(CXXFLAGS) $(SOURCES) -o $@ $(LDFLAGS)@LINK@

run: @PROGRAM@
	./@PROGRAM@ $(ARGS)

check:
	gpulab check

clean:
	rm -f @PROGRAM@

.PHONY: run check clean
