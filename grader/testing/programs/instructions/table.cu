#include "table.cuh"

namespace {

template <typename T>
std::vector<u64> real_edges() {
  using Limits = std::numeric_limits<T>;
  std::vector<u64> edges{to_bits(Limits::quiet_NaN())};
  for (const T size : {T(0),          T(1),
                       T(0.5),        T(1.5),
                       T(2.5),        T(3),
                       T(0.1),        T(1) + Limits::epsilon(),
                       T(100.75),     T(65519),
                       T(65520),      T(3e-8),
                       T(0x1p31),     T(0x1p32),
                       T(0x1p63),     T(0x1p64),
                       Limits::min(), Limits::denorm_min(),
                       Limits::max(), Limits::infinity()}) {
    edges.insert(edges.end(), {to_bits(size), to_bits(-size)});
  }
  return edges;
}

std::vector<u64> edges_of(const std::string& type) {
  if (type == "no") return {0};
  if (type == "f32") return real_edges<f32>();
  if (type == "f64") return real_edges<f64>();
  if (type == "f16") {
    return {0,      0x8000, 1,      0x03FF, 0x0400, 0x3C00, 0x3C01, 0xBC00, 0x3555,
            0x4248, 0xC900, 0x1000, 0x7BFF, 0xFBFF, 0x7C00, 0xFC00, 0x7E00};
  }
  const int bits = std::stoi(type.substr(1));
  const u64 all = ~u64{0} >> (64 - bits);
  std::vector<u64> edges{0,
                         1,
                         2,
                         7,
                         16,
                         31,
                         32,
                         33,
                         63,
                         64,
                         128,
                         255,
                         256,
                         0x1000001,
                         all,
                         all - 6,
                         all / 2,
                         all / 2 + 1,
                         0x123456789ABCDEF1};
  for (u64& edge : edges) edge &= all;
  return edges;
}

double as_real(const Row& row, u64 bits) {
  return row.result_type == "f32" ? from_bits<f32>(bits) : from_bits<f64>(bits);
}

bool is_nan(const Row& row, u64 bits) {
  return row.result_type == "f16" ? (bits & 0x7FFF) > 0x7C00
                                  : row.result_type[0] == 'f' && std::isnan(as_real(row, bits));
}

bool agree(const Row& row, u64 got, u64 expected) {
  if (got == expected || (is_nan(row, got) && is_nan(row, expected))) return true;
  const double allowed =
      row.absolute_error + (row.relative_error * std::abs(as_real(row, expected)));
  return allowed > 0 && std::isfinite(allowed) &&
         std::abs(as_real(row, got) - as_real(row, expected)) <= allowed;
}

}  // namespace

void check_row(const Row& row, const std::function<void(const Operands*, u64*, unsigned)>& launch) {
  std::vector<Operands> all;
  for (const u64 a : edges_of(row.types[0])) {
    for (const u64 b : edges_of(row.types[1])) {
      for (const u64 c : edges_of(row.types[2])) {
        if (row.is_specified({a, b, c})) all.push_back({a, b, c});
      }
    }
  }
  EXPECT(!all.empty());
  const OnDevice<u64> results(all.size());
  launch(OnDevice<Operands>(all), results, static_cast<unsigned>(all.size()));
  const std::vector<u64> got = results.fetch();

  u64 digest = 0;
  int wrong = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    std::fesetround(row.rounding);
    const u64 expected = row.expected(all[i]);
    std::fesetround(FE_TONEAREST);
    // Which NaN comes of a double is not specified.
    digest =
        (digest * 0x100000001B3) ^ (row.result_type == "f64" && is_nan(row, got[i]) ? 1 : got[i]);
    digest ^= digest >> 29;
    if (!agree(row, got[i], expected) && ++wrong <= 3) {
      std::printf("WRONG %s of %llx %llx %llx is %llx, not %llx\n", row.text, all[i].a, all[i].b,
                  all[i].c, got[i], expected);
    }
  }
  if (row.relative_error == 0 && row.absolute_error == 0) {
    std::printf("%016llx %s\n", digest, row.text);
  }
}
