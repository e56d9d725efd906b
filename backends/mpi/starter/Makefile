# make        builds ./@LAB@
# make run    runs it on the example data
# make check  runs the public part of the grading (this alone needs gpulab)

CXXFLAGS ?= -O3 -g -Wall -march=native -fno-math-errno
RANKS ?= 4
SOURCES := $(wildcard *.cpp)
HEADERS := $(wildcard *.hpp *.h *.cuh)

@LAB@: $(SOURCES) $(HEADERS)
	mpicxx -std=c++20 -fopenmp-simd -DOMPI_SKIP_MPICXX $(CXXFLAGS) $(SOURCES) -o $@ $(LDFLAGS)

run: @LAB@
	mpirun --oversubscribe -n $(RANKS) ./@LAB@

check:
	gpulab check

clean:
	rm -f @LAB@

.PHONY: run check clean
