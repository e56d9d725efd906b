# As courses have handed it down: for a GPU that nvcc has dropped, and a runtime that is linked in.
CUDA_PATH ?= /usr/local/cuda-9.0
NVCC = $(CUDA_PATH)/bin/nvcc
NVCCFLAGS = -O2 -arch=sm_35 -gencode arch=compute_30,code=sm_30 -cudart static -ccbin g++-5 -Xcompiler -O2

scale: scale.o
	g++ -o $@ $^ -L$(CUDA_PATH)/lib64 -lcudart_static -lrt -pthread

scale.o: scale.cu
	$(NVCC) $(NVCCFLAGS) -c $< -o $@
