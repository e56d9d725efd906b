# make               builds ./@PROGRAM@
# make run           runs it on the example data
# make run ARGS="…"  runs it with other arguments
# make check         runs the public part of the grading (this alone needs gpulab)

CXXFLAGS ?= -O3 -g -Wall -march=native -fno-math-errno
RANKS ?= 4
ARGS ?=@ARGUMENTS@

@FIND_SOURCES@
HEADERS := $(wildcard *.hpp *.h *.cuh)

@PROGRAM@: $(SOURCES) $(HEADERS)
	mpicxx @LANGUAGE_FLAG@ -fopenmp-simd -DOMPI_SKIP_MPICXX $(CXXFLAGS) $(SOURCES) -o $@ $(LDFLAGS)@LINK@

run: @PROGRAM@
	mpirun --oversubscribe -n $(RANKS) ./@PROGRAM@ $(ARGS)

check:
	gpulab check

clean:
	rm -f @PROGRAM@

.PHONY: run check clean
