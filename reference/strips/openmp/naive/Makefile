strips: strips.cpp
	$(CXX) -std=c++20 -O2 -Wall -fopenmp $< -o $@
