# make        builds ./@PROGRAM@
# make run    runs it on the example data
# make check  runs the public part of the grading (this alone needs gpulab)

CXXFLAGS ?= -O3 -g -Wall
SOURCES := $(wildcard @SOURCES@)
HEADERS := $(wildcard *.hpp *.h *.cuh)

@PROGRAM@: $(SOURCES) $(HEADERS)
	$(CXX) @LANGUAGE_FLAG@ $(CXXFLAGS) $(SOURCES) -o $@ $(LDFLAGS) -lOpenCL@LINK@

run: @PROGRAM@
	./@PROGRAM@@ARGUMENTS@

check:
	gpulab check

clean:
	rm -f @PROGRAM@

.PHONY: run check clean
