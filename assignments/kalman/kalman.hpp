// The Kalman lab's contract. The grader uses its own copy of this file, so leave it as it is.
#pragma once

#include <cstddef>
#include <cstdint>

// A kernel cannot use std::array, so these have plain ones.
// NOLINTBEGIN(modernize-avoid-c-arrays)

// Real is float, or a SIMD vector of floats that holds several tracks side by side.
template <typename Real>
struct BasicTrack {
  Real state[5];        // u, v, du/dz, dv/dz, and charge over momentum.
  Real covariance[15];  // The lower triangle, row after row: see lab::packed.
};

// A measurement of u and v.
template <typename Real>
struct BasicHit {
  Real position[2];
  Real covariance[3];
};

using Track = BasicTrack<float>;
using Hit = BasicHit<float>;

// Called once, before anything else, and not timed: find the device. Returns 0 on success.
int setup();

// Called once, at the end: release whatever you still hold.
void teardown();

// For each i below n, updates tracks[i] with hits[i], as lab::update does, and writes the result to
// updated[i] and chi2[i]. n may be 0.
//
// All pointers are host memory. Returns 0 on success; on failure, print why and return anything
// else.
int kalman_update(const Track* tracks, const Hit* hits, Track* updated, float* chi2,
                  std::uint32_t n);

// Unrolled, the loops below have constant indices, and so their arrays can live in registers.
#if defined(__CUDA_ARCH__)
#define LAB_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define LAB_UNROLL
#else
#define LAB_UNROLL _Pragma("GCC unroll 15")
#endif

// These helpers work on the host and in CUDA kernels.
#ifdef __CUDACC__
#define LAB_FUNCTION __host__ __device__ inline
#else
#define LAB_FUNCTION inline
#endif

namespace lab {

// Where a symmetric matrix keeps its element in row i and column j.
LAB_FUNCTION constexpr int packed(int i, int j) {
  return i >= j ? (i * (i + 1) / 2) + j : (j * (j + 1) / 2) + i;
}

// Inverts a symmetric, positive definite N by N matrix in place. It is Gauss-Jordan elimination,
// with signs that keep the matrix symmetric all the way, so that one triangle is enough.
template <int N, typename Real>
LAB_FUNCTION void invert(Real* matrix) {
  LAB_UNROLL for (int pivot = 0; pivot < N; ++pivot) {
    const Real inverse = 1.0F / matrix[packed(pivot, pivot)];
    Real column[N];
    LAB_UNROLL for (int i = 0; i < N; ++i) column[i] = matrix[packed(i, pivot)];
    LAB_UNROLL for (int i = 0; i < N; ++i) {
      const Real factor = column[i] * inverse;
      LAB_UNROLL for (int j = 0; j < N; ++j) {
        if (j <= i && i != pivot && j != pivot) matrix[packed(i, j)] -= factor * column[j];
      }
      matrix[packed(i, pivot)] = factor;
    }
    matrix[packed(pivot, pivot)] = -inverse;
  }
  LAB_UNROLL for (int i = 0; i < N * (N + 1) / 2; ++i) matrix[i] = -matrix[i];
}

// Takes the weighted mean of what the track predicts and what the hit measures. Returns chi
// squared.
template <typename Real>
LAB_FUNCTION Real update(BasicTrack<Real>& track, BasicHit<Real> hit) {
  // Weights are inverse covariances, and they add. The hit's is for u and v, which come first.
  Real* weight = hit.covariance;
  invert<2>(weight);
  invert<5>(track.covariance);
  LAB_UNROLL for (int i = 0; i < 3; ++i) track.covariance[i] += weight[i];
  invert<5>(track.covariance);

  const Real miss_u = hit.position[0] - track.state[0];
  const Real miss_v = hit.position[1] - track.state[1];
  const Real pull_u = (weight[0] * miss_u) + (weight[1] * miss_v);
  const Real pull_v = (weight[1] * miss_u) + (weight[2] * miss_v);
  Real shift[5];
  LAB_UNROLL for (int i = 0; i < 5; ++i) {
    shift[i] =
        (track.covariance[packed(i, 0)] * pull_u) + (track.covariance[packed(i, 1)] * pull_v);
    track.state[i] += shift[i];
  }
  return (pull_u * (miss_u - shift[0])) + (pull_v * (miss_v - shift[1]));
}

}  // namespace lab
// NOLINTEND(modernize-avoid-c-arrays)
