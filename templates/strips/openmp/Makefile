# make          builds ./strips
# make run      runs it on the example data; add ARGS="< FILE" for other data
# make profile  shows where its time goes, on a larger detector
# make check    runs the public part of the grading (this alone needs gpulab)
#
# The grader builds with this file too. Change it as you like, so long as a plain `make` builds ./strips.

CXXFLAGS ?= -O2 -g -Wall
ARGS ?= < data/five.txt

# A spare copy of strips.cpp would define main a second time, so it is left out.
SPARE := $(if $(wildcard strips.cpp),$(filter-out strips.cpp,$(shell grep -slw '^int main' *.cpp)))
SOURCES := $(filter-out $(SPARE),$(wildcard *.cpp))

strips: $(SOURCES) $(wildcard *.hpp)
	$(CXX) -std=c++20 -fopenmp $(CXXFLAGS) $(SOURCES) -o $@

run: strips
	./strips $(ARGS)

# N random strips, spread as the grader's are.
N ?= 20000
detector-$(N).txt:
	awk -v n=$(N) 'BEGIN { print n, 500; for (s = 900 * sqrt(n); n-- > 0;) { x = int(s * rand()); y = int(s * rand()); \
	  l = 1000 + int(1000 * rand()); if (n % 2) print x, y, x + l, y + 100; else print x, y, x + 100, y + l } }' > $@

# The profile counts only the code that is in the program's own file. So -static links the
# libraries in, and their reading and printing shows too. An inlined function has no line of its own.
profile: detector-$(N).txt
	$(CXX) -std=c++20 -O2 -pg -static -fno-inline-functions -fno-inline-functions-called-once $(SOURCES) -o strips-profiled
	./strips-profiled < $< > profiled-output.txt
	gprof --brief --flat-profile strips-profiled | head -20 | cut -c1-140

check:
	gpulab check

clean:
	rm -f strips strips-profiled gmon.out profiled-output.txt detector-*.txt

.PHONY: run profile check clean
