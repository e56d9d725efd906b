// A term's folder. It has sheets for all the labs in staff/, and each lab's class folder in labs/.
#pragma once

#include "classroom/sheet.hpp"

namespace gpulab::classroom {

// The term whose labs/ or jobs/ holds this folder, if there is one.
std::optional<fs::path> term_around(const fs::path& folder);

// The term whose sheets apply to the lab that has this folder of sheets, if there is one.
std::optional<fs::path> term_of_sheets(const fs::path& folder);

// The files that make up a lab's roster or policy: the term's sheet, and then the lab's own, which
// amends it. Those that do not exist are left out.
std::vector<fs::path> with_terms_sheet(const fs::path& sheet, const SheetFiles& files = {});

// The lab's own roster if it lists anybody, or else the term's.
fs::path roster_file_for(const fs::path& sheets);

// Creates the folder and its sheets, if they are new. Only the owner can open it.
void open_term(const fs::path& term);

}  // namespace gpulab::classroom
