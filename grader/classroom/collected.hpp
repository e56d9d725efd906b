// A class folder's collected/: every delivery to a drop box or to the server, as it arrived.
//
// Each is an archive and a record. The record is written last, so an archive without one does not
// count. The folder also remembers the attempts of the last download or folder that was graded, so
// that the class can be marked again without it.
#pragma once

#include "classroom/intake.hpp"

namespace gpulab::classroom {

struct Delivery {
  std::string file;     // What the gradebook shows as the attempt's source.
  std::string owner;    // Who delivered it.
  std::string claimed;  // Whom its name says that it is from.
  Time time;
  long nanoseconds = 0;
  std::string sha256;  // Of the bytes that were sent.
  std::string job;     // Empty unless the server received it.
  std::string extension = ".tar.gz";
};

class Collected {
 public:
  explicit Collected(const fs::path& class_folder) : folder_(class_folder / "collected") {}

  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] bool has(const std::string& name) const { return fs::exists(record_of(name)); }
  [[nodiscard]] Delivery read(const std::string& name) const;
  [[nodiscard]] fs::path archive_of(const std::string& name, const Delivery& delivery) const {
    return folder_ / (name + delivery.extension);
  }
  // When this returns, the delivery will outlast a power cut. If it throws, nothing is left.
  void keep(const std::string& name, const Delivery& delivery, std::string_view archive) const;
  // Only for a delivery that was never acknowledged.
  void withdraw(const std::string& name) const noexcept;

  [[nodiscard]] Entry entry_of(const std::string& name) const;
  [[nodiscard]] std::vector<Entry> entries() const;  // In the order of their delivery.

  // Its entries must have been read into the class's store.
  void remember_source(const Intake& intake) const;
  [[nodiscard]] std::optional<Intake> remembered_source() const;

 private:
  [[nodiscard]] fs::path record_of(const std::string& name) const {
    return folder_ / (name + ".json");
  }

  fs::path folder_;
};

}  // namespace gpulab::classroom
