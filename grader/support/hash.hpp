// Content hashes, base 64, and unguessable numbers.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace gpulab {

// SHA-256, in hexadecimal.
std::string digest(std::string_view bytes);

// A number that nobody can work out without the secret, and that tells nothing about it.
std::uint64_t derive_number(std::string_view secret, std::string_view purpose);

std::uint64_t random_number();

std::string to_base64(std::span<const std::byte> bytes);
// Throws std::invalid_argument if the text is not base 64.
std::string from_base64(std::string_view text);

}  // namespace gpulab
