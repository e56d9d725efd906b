#include "classroom/proposal.hpp"

namespace gpulab::classroom {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Change, student, before, after, why)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Proposal, version, changes)

namespace {

constexpr const char* proposal_file = ".proposed";
constexpr const char* confirmation_file = ".confirmed";

}  // namespace

std::optional<Proposal> read_proposal(const fs::path& class_folder) {
  if (!fs::exists(class_folder / proposal_file)) return std::nullopt;
  return nlohmann::json::parse(read_file(class_folder / proposal_file)).get<Proposal>();
}

void write_proposal(const fs::path& class_folder, const Proposal& proposal) {
  replace_private_file(class_folder / proposal_file, nlohmann::json(proposal).dump(1));
}

void forget_proposal(const fs::path& class_folder) {
  fs::remove(class_folder / proposal_file);
  fs::remove(class_folder / confirmation_file);
}

void confirm_proposal(const fs::path& class_folder, const std::string& version,
                      const std::string& who) {
  replace_private_file(class_folder / confirmation_file,
                       nlohmann::json{{"version", version}, {"who", who}}.dump());
}

std::optional<std::string> confirmer_of(const fs::path& class_folder, const std::string& version) {
  if (!fs::exists(class_folder / confirmation_file)) return std::nullopt;
  const auto given = nlohmann::json::parse(read_file(class_folder / confirmation_file));
  if (given.at("version") != version) return std::nullopt;
  return given.at("who").get<std::string>();
}

}  // namespace gpulab::classroom
