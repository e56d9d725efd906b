// The write-up of an attempt: the documents and pictures that came with its source.
#pragma once

#include "classroom/intake.hpp"

namespace gpulab::classroom {

// Copies an entry's documents into the class's folder. Returns their key, or nothing if it has
// none.
std::string keep_documents(const Entry& entry, const course::Assignment& assignment,
                           const fs::path& class_folder);

// From the archive of an attempt that came to the server, or else from that copy.
FileSet documents_of(const Entry& entry, const course::Assignment& assignment,
                     const fs::path& class_folder);

}  // namespace gpulab::classroom
