scale: scale.cpp
	g++ -O2 -o scale scale.cpp
