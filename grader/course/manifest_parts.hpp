// What the readers of a manifest's parts share. Nothing outside this module needs it.
#pragma once

#include "course/assignment.hpp"

namespace gpulab::course {

constexpr Range marks_range{0, 1000};

Shape read_shape(const Element& element);
Case read_large_case(const Element& element);

// Sources in the lab's folder.
std::vector<fs::path> listed_sources(const Element& element, const char* attribute,
                                     const fs::path& folder);

// These come after the cases, and in this order. `backends` are those that the course has.
void read_code(const Element& root, Assignment& assignment);
void read_technique(const Element& technique, Assignment& assignment);
void read_performance(const Element& performance, Names backends, Assignment& assignment);
ReferenceSet read_reference_set(const Element& element, const Backend& backend,
                                const fs::path& references, const Assignment& assignment);

}  // namespace gpulab::course
