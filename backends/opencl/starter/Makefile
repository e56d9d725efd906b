# make               builds ./@PROGRAM@
# make run           runs it on the example data
# make run ARGS="…"  runs it with other arguments
# make check         runs the public part of the grading (this alone needs gpulab)

CXXFLAGS ?= -O3 -g -Wall
ARGS ?=@ARGUMENTS@

@FIND_SOURCES@
HEADERS := $(wildcard *.hpp *.h *.cuh)

@PROGRAM@: $(SOURCES) $(HEADERS)
	$(CXX) @LANGUAGE_FLAG@ $(CXXFLAGS) -I. $(SOURCES) -o $@ $(LDFLAGS) -lOpenCL@LINK@

run: @PROGRAM@
	./@PROGRAM@ $(ARGS)

check:
	gpulab check

clean:
	rm -f @PROGRAM@

.PHONY: run check clean
