#include "support/hash.hpp"

#include <fmt/format.h>
#include <sodium.h>

#include <array>
#include <cstring>
#include <stdexcept>

#include "support/errors.hpp"

namespace gpulab {
namespace {

using Hash = std::array<unsigned char, crypto_hash_sha256_BYTES>;

const unsigned char* data_of(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

Hash sha256(std::string_view bytes) {
  checked(sodium_init(), "starting libsodium");
  Hash hash{};
  crypto_hash_sha256(hash.data(), data_of(bytes), bytes.size());
  return hash;
}

}  // namespace

std::string digest(std::string_view bytes) {
  return fmt::format("{:02x}", fmt::join(sha256(bytes), ""));
}

std::uint64_t derive_number(std::string_view secret, std::string_view purpose) {
  Hash code{};
  crypto_auth_hmacsha256(code.data(), data_of(purpose), purpose.size(), sha256(secret).data());
  std::uint64_t number = 0;
  std::memcpy(&number, code.data(), sizeof number);
  return number;
}

std::uint64_t random_number() {
  checked(sodium_init(), "starting libsodium");
  std::uint64_t number = 0;
  randombytes_buf(&number, sizeof number);
  return number;
}

std::string to_base64(std::span<const std::byte> bytes) {
  std::string text(sodium_base64_encoded_len(bytes.size(), sodium_base64_VARIANT_ORIGINAL), '\0');
  sodium_bin2base64(text.data(), text.size(), reinterpret_cast<const unsigned char*>(bytes.data()),
                    bytes.size(), sodium_base64_VARIANT_ORIGINAL);
  text.pop_back();  // The terminator.
  return text;
}

std::string from_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  std::size_t size = 0;
  if (::sodium_base642bin(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size(), text.data(),
                          text.size(), nullptr, &size, nullptr,
                          sodium_base64_VARIANT_ORIGINAL) != 0) {
    throw std::invalid_argument("the text is not base 64");
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace gpulab
