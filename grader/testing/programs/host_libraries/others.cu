#include <cufft.h>
#include <curand.h>

#include "../support.cuh"

#define SUCCEEDS(call) EXPECT((call) == 0)

namespace {

template <typename T>
std::vector<T> signal(int count) {
  std::vector<T> values;
  for (int i = 0; i < count; ++i) values.push_back(static_cast<T>((((i * i) + i) % 11) - 4));
  return values;
}

cufftComplex* as_complex(float* values) { return reinterpret_cast<cufftComplex*>(values); }
cufftDoubleComplex* as_complex(double* values) {
  return reinterpret_cast<cufftDoubleComplex*>(values);
}

}  // namespace

SCENARIO(fft_complex) {
  cufftHandle plan = 0;
  const OnDevice<float> line(signal<float>(28));
  SUCCEEDS(cufftPlan1d(&plan, 7, CUFFT_C2C, 2));
  SUCCEEDS(cufftExecC2C(plan, as_complex(line), as_complex(line), CUFFT_FORWARD));
  show("forward", line.fetch(), 2);
  SUCCEEDS(cufftExecC2C(plan, as_complex(line), as_complex(line), CUFFT_INVERSE));
  show("and back", line.fetch(), 2);

  SUCCEEDS(cufftDestroy(plan));

  const OnDevice<double> box(signal<double>(48));
  SUCCEEDS(cufftPlan3d(&plan, 2, 3, 4, CUFFT_Z2Z));
  SUCCEEDS(cufftExecZ2Z(plan, as_complex(box), as_complex(box), CUFFT_INVERSE));
  show("box", box.fetch(), 6);
  SUCCEEDS(cufftDestroy(plan));

  // The columns of a matrix of 4 rows and 3 columns.
  int rows = 4;
  const OnDevice<float> matrix(signal<float>(24));
  const OnDevice<float> columns(30, 0);
  SUCCEEDS(cufftPlanMany(&plan, 1, &rows, &rows, 3, 1, &rows, 1, 5, CUFFT_C2C, 3));
  SUCCEEDS(cufftExecC2C(plan, as_complex(matrix), as_complex(columns), CUFFT_FORWARD));
  show("columns", columns.fetch(), 2);
  SUCCEEDS(cufftDestroy(plan));
}

SCENARIO(fft_real) {
  cufftHandle forward = 0;
  cufftHandle inverse = 0;
  const OnDevice<double> image(signal<double>(15));
  const OnDevice<double> spectrum(18);
  SUCCEEDS(cufftPlan2d(&forward, 3, 5, CUFFT_D2Z));
  SUCCEEDS(cufftPlan2d(&inverse, 3, 5, CUFFT_Z2D));
  SUCCEEDS(cufftExecD2Z(forward, image, as_complex(spectrum)));
  show("spectrum", spectrum.fetch(), 6);
  SUCCEEDS(cufftExecZ2D(inverse, as_complex(spectrum), image));
  show("image", image.fetch(), 6);
  SUCCEEDS(cufftDestroy(forward));
  SUCCEEDS(cufftDestroy(inverse));

  const OnDevice<float> padded(signal<float>(12));
  SUCCEEDS(cufftPlan1d(&forward, 4, CUFFT_R2C, 2));
  SUCCEEDS(cufftExecR2C(forward, padded, as_complex(padded)));
  show("in place", padded.fetch(), 2);
  SUCCEEDS(cufftDestroy(forward));
}

SCENARIO(fft_overrun) {
  cufftHandle plan = 0;
  const OnDevice<float> in(8, 1);
  const OnDevice<float> out(bug ? 8 : 10);
  SUCCEEDS(cufftPlan1d(&plan, 8, CUFFT_R2C, 1));
  SUCCEEDS(cufftExecR2C(plan, in, as_complex(out)));  // fft_overrun: out-of-bounds
  SUCCEEDS(cufftDestroy(plan));
}

SCENARIO(random_numbers) {
  for (const curandRngType_t type :
       {CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_PHILOX4_32_10, CURAND_RNG_PSEUDO_MRG32K3A,
        CURAND_RNG_PSEUDO_MTGP32, CURAND_RNG_QUASI_SOBOL32}) {
    curandGenerator_t generator = nullptr;
    const OnDevice<unsigned> words(6);
    const OnDevice<float> floats(6);
    const OnDevice<double> doubles(6);
    SUCCEEDS(curandCreateGenerator(&generator, type));
    if (type != CURAND_RNG_QUASI_SOBOL32)
      SUCCEEDS(curandSetPseudoRandomGeneratorSeed(generator, 2027));
    SUCCEEDS(curandGenerate(generator, words, 6));
    SUCCEEDS(curandGenerateUniform(generator, floats, 6));
    show("words", words.fetch());
    show("uniform", floats.fetch(), 7);
    SUCCEEDS(curandGenerateNormal(generator, floats, 6, 10, 2));
    SUCCEEDS(curandGenerateLogNormalDouble(generator, doubles, 6, 1, 0.5));
    show("normal", floats.fetch(), 3);
    show("log-normal", doubles.fetch(), 6);
    show("odd count", std::vector<int>{curandGenerateNormal(generator, floats, 5, 0, 1)});
    SUCCEEDS(curandDestroyGenerator(generator));
  }
}

SCENARIO(random_into_host) {
  curandGenerator_t generator = nullptr;
  std::vector<float> numbers(4);
  SUCCEEDS((bug ? curandCreateGenerator : curandCreateGeneratorHost)(
      &generator, CURAND_RNG_PSEUDO_PHILOX4_32_10));
  SUCCEEDS(curandGenerateUniform(generator, numbers.data(), 4));  // random_into_host: host-pointer
  SUCCEEDS(curandDestroyGenerator(generator));
}
