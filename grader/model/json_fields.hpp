// Lets one function describe a struct's JSON for both writing and reading, so that the two
// directions cannot disagree. Only json.cpp uses this.
//
//   void describe(Fields& fields, SourceLine& place) {
//     fields("file", place.file);
//     fields("line", place.line);
//   }
#pragma once

#include "model/json.hpp"

namespace gpulab::model {

class Fields {
 public:
  enum class Direction : bool { write, read };

  Fields(Json& node, Direction direction) : node_(&node), direction_(direction) {}

  [[nodiscard]] bool is_reading() const { return direction_ == Direction::read; }
  [[nodiscard]] Json& node() const { return *node_; }
  [[nodiscard]] Fields at(const std::string& name) const {
    return {is_reading() ? node_->at(name) : (*node_)[name], direction_};
  }

  // A field that is always there.
  template <typename Value>
  void operator()(const std::string& name, Value& value) const {
    at(name).convert(value);
  }

  // A field that may be absent, and then leaves the value as it is. Results of format 1 lack some.
  template <typename Value>
  void optional(const std::string& name, Value& value, bool is_written = true) const {
    if (is_reading() ? node_->contains(name) : is_written) (*this)(name, value);
  }

  // A field that follows from the others. It is written for other programs, and never read.
  template <typename Value>
  void derived(const std::string& name, Value value) const {
    if (!is_reading()) (*this)(name, value);
  }

  // Converts between this node and the value.
  template <typename Value>
  void convert(Value& value) const {
    if constexpr (requires(Fields& fields) { describe(fields, value); }) {
      Fields self = *this;
      describe(self, value);
    } else if constexpr (NamedEnum<Value>) {
      convert_enum(value);
    } else if constexpr (requires { value.has_value(); }) {
      if (is_reading()) value = node_->is_null() ? Value() : Value(std::in_place);
      if (value) convert(*value);
    } else if constexpr (requires { typename Value::mapped_type; }) {
      convert_map(value);
    } else if constexpr (requires { value.begin(); } && !std::is_same_v<Value, std::string>) {
      convert_list(value);
    } else if (is_reading()) {
      node_->get_to(value);
    } else {
      *node_ = value;
    }
  }

 private:
  template <typename Enum>
  void convert_enum(Enum& value) const {
    std::string name = name_of(value);
    convert(name);
    const std::optional<Enum> found = from_name<Enum>(name);
    if (!found) throw std::invalid_argument("an unknown name: " + name);
    value = *found;
  }

  template <typename Map>
  void convert_map(Map& map) const {
    if (is_reading()) {
      for (const auto& entry : node_->items()) map[entry.key()];
    } else {
      *node_ = Json::object();
    }
    for (auto& [name, value] : map) (*this)(name, value);
  }

  template <typename List>
  void convert_list(List& list) const {
    std::vector<typename List::value_type> items(list.begin(), list.end());
    if (is_reading()) {
      items.assign(node_->get_ref<Json::array_t&>().size(), {});
    } else {
      *node_ = Json::array_t(items.size());
    }
    for (std::size_t i = 0; i < items.size(); ++i)
      Fields((*node_)[i], direction_).convert(items[i]);
    if (is_reading()) list = List(items.begin(), items.end());
  }

  Json* node_;
  Direction direction_;
};

}  // namespace gpulab::model
