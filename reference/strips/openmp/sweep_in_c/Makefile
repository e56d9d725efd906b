CC = gcc
CFLAGS = -std=c11 -O2 -Wall

strips: strips.o
	$(CC) -o $@ $^
