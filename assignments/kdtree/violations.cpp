// Says which rule a tree breaks, and where, and recognises the usual reasons.
#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

#include "checker.hpp"

namespace kdtree {
namespace {

using gpulab::protocol::poison_word;
using std::to_string;

std::string text_of(float value) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr};
}

std::string text_of(const Box& box) {
  return "(" + text_of(box.min.x) + ", " + text_of(box.min.y) + ") to (" + text_of(box.max.x) +
         ", " + text_of(box.max.y) + ")";
}

std::string axis_name(std::uint32_t axis) { return std::array{"X", "Y", "2"}.at(axis); }

std::string points_text(std::uint32_t count) {
  return to_string(count) + (count == 1 ? " point" : " points");
}

// "node 9 (root, left, right; 4 points from order[4])"
Violation at(const Place& place, const std::string& rule, Diagnosis diagnosis) {
  std::string path = "root";
  for (std::uint32_t level = place.depth; level-- > 0;) {
    path += ((place.turns >> level) & 1U) != 0 ? ", right" : ", left";
  }
  return {place.node,
          "node " + to_string(place.node) + " (" + path + "; " + points_text(place.count) +
              " from order[" + to_string(place.start) + "]) " + rule + ".",
          std::move(diagnosis)};
}

Violation unwritten(const Place& place) {
  return at(place, "was never written",
            {"unwritten node", "",
             "Write all lab::kd_node_count(n, leaf_size) nodes, of 8 bytes each. Even no points "
             "make one leaf."});
}

Diagnosis wrong_leaf_rule() {
  return {"leaf rule", "",
          "A range is a leaf exactly if it has at most leaf_size points. The nodes of one level "
          "may differ in that."};
}

Diagnosis wrong_halves() {
  return {"halves", "That is so if the left child gets the larger half.",
          "Of n points the left child has n / 2, rounded down."};
}

Diagnosis why_right_is(std::uint32_t right, const Place& place, std::uint32_t leaf_size) {
  const std::uint32_t wanted = place.right(leaf_size).node;
  const std::string layout =
      "The whole left subtree lies between a node and its right child: right = node + 1 + "
      "lab::kd_node_count(count / 2, leaf_size).";
  if (right == wanted - place.node) {
    return {"relative link", "That is the distance to it, not its index.", layout};
  }
  if (right == place.node + 1 + lab::kd_node_count(place.count - (place.count / 2), leaf_size)) {
    return wrong_halves();
  }
  if (leaf_size > 1 &&
      right == place.node + 1 + lab::kd_node_count(place.count / 2, leaf_size - 1)) {
    return {wrong_leaf_rule().cause, "That is so if ranges of exactly leaf_size points are split.",
            wrong_leaf_rule().advice};
  }
  if (right == (2 * place.node) + 2) {
    return {"level by level", "That is where it would be if the nodes were stored level by level.",
            layout};
  }
  return {"right link", "", layout};
}

// The points of a node along its axis, in the order that the submission gave them.
std::vector<float> coordinates(const Tree& tree, const Place& place, std::uint32_t axis) {
  std::vector<float> values;
  for (const std::uint32_t i : tree.order.subspan(place.start, place.count)) {
    values.push_back(lab::along(tree.points[i], axis));
  }
  return values;
}

template <typename Key>
bool is_halved_by(const std::vector<float>& values, Key key) {
  const std::span all(values);
  return key(std::ranges::max(all.first(all.size() / 2), {}, key)) <=
         key(std::ranges::min(all.subspan(all.size() / 2), {}, key));
}

Diagnosis why_not_halved(const Tree& tree, const Place& place) {
  const std::vector<float> values = coordinates(tree, place, place.axis());
  const bool has_negative = std::ranges::min(values) < 0;
  if (has_negative && (is_halved_by(values, std::bit_cast<std::int32_t, float>) ||
                       is_halved_by(values, std::bit_cast<std::uint32_t, float>))) {
    return {"float bits",
            "The points are in the order of their bits, which runs backwards for negative floats.",
            "Compare floats as floats. For an integer key, flip all the bits of a negative float, "
            "and only the sign bit of any other."};
  }
  if (place.count > 4 &&
      is_halved_by(coordinates(tree, place, 1 - place.axis()), std::identity{})) {
    return {"other axis",
            "The points are halved along " + axis_name(1 - place.axis()) + " instead.",
            "Order a node's points along its own axis: X at the root, then Y and X in turn."};
  }
  if (place.count > 4 && is_halved_by(values, std::negate{})) {
    return {"descending", "The larger half is on the left.", "Order the points ascending."};
  }
  const float position = tree.nodes[place.node].position;
  if (std::ranges::count(values, position) > 1) {
    return {"ties", "Several points lie on the split.",
            "Split by rank, not by comparing with the position: points that lie on the split may "
            "have to go both ways."};
  }
  return {"not halved", "",
          "Order each node's own range of points, and leave the other ranges alone. Write that "
          "order to `order`."};
}

}  // namespace

Violation bad_order(const Tree& tree, std::size_t index) {
  const std::uint32_t value = tree.order[index];
  const std::string entry = "order[" + to_string(index) + "]";
  if (value == poison_word) {
    return {{},
            entry + " was never written.",
            {"unwritten order", "",
             "Write the index of every point to `order`, leaf by leaf: n values of 4 bytes."}};
  }
  const auto earlier =
      static_cast<std::size_t>(std::ranges::find(tree.order, value) - tree.order.begin());
  return {
      {},
      entry + " is " + to_string(value) +
          (earlier < index ? ", and so is order[" + to_string(earlier) + "]"
                           : ", but there are only " + to_string(tree.order.size()) + " points") +
          ": each point must be there once.",
      {"not a permutation", "",
       "Look for two points that are moved to one place: in a partition with equal coordinates, in "
       "padding, or by two threads at once."}};
}

Violation bad_bounds(const Tree& tree, const Box& tight) {
  const Box& given = tree.bounds;
  if (std::bit_cast<std::uint32_t>(given.min.x) == poison_word) {
    return {{},
            "the nodes are right, but *bounds was never written.",
            {"unwritten bounds", "",
             "Write the smallest box around the points to *bounds, even if there are none."}};
  }
  const auto is_nearly_zero = [](float value) {
    return std::abs(value) <= std::numeric_limits<float>::min();
  };
  const bool from_zero =
      (tight.max.x < 0 && is_nearly_zero(given.max.x)) || (tight.min.x > 0 && given.min.x == 0);
  return {{},
          "the nodes are right, but the bounds are " + text_of(given) + " and should be " +
              text_of(tight) + ".",
          {"bounds",
           from_zero ? "The search seems to start from 0, or from FLT_MIN, which is the smallest "
                       "positive float."
                     : "",
           "Start with min at +infinity and max at -infinity, which are also the bounds of no "
           "points, and take in every point."}};
}

Violation bad_leaf(const Tree& tree, const Place& place) {
  const KdNode node = tree.nodes[place.node];
  if (node.link == poison_word) return unwritten(place);
  if (lab::axis_of(node) != lab::leaf_axis) {
    const bool only_unmarked = node.count == place.count && lab::target_of(node) == place.start;
    return at(place,
              "must be a leaf, but its link's top two bits are " + to_string(lab::axis_of(node)) +
                  ", not 3",
              only_unmarked ? Diagnosis{"leaf mark", "Its count and start are right.",
                                        "Set the link in one go, with lab::leaf_node. In a union "
                                        "of bit-fields, writing `start` erases the mark."}
                            : wrong_leaf_rule());
  }
  if (node.count != place.count) {
    return at(
        place,
        "is a leaf whose count is " + to_string(node.count) + ", not " + to_string(place.count),
        node.count == place.count + 1
            ? wrong_halves()
            : Diagnosis{"leaf count", "",
                        "A leaf's first word is the number of its points, as an integer. It may be "
                        "less than leaf_size."});
  }
  return at(place,
            "is a leaf whose start is " + to_string(lab::target_of(node)) + ", not " +
                to_string(place.start),
            {"leaf start", "",
             "A leaf's start is the place of its first point in the whole of `order`, not in its "
             "parent's range."});
}

Violation bad_link(const Tree& tree, const Place& place) {
  const KdNode node = tree.nodes[place.node];
  if (node.link == poison_word) return unwritten(place);
  if (lab::axis_of(node) == lab::leaf_axis) {
    return at(place,
              "is a leaf, but has more than " + points_text(tree.leaf_size) + " and so must split",
              wrong_leaf_rule());
  }
  if (lab::axis_of(node) != place.axis()) {
    return at(place,
              "splits along " + axis_name(lab::axis_of(node)) + ", but at this depth the axis is " +
                  axis_name(place.axis()),
              {"axis", "",
               "The root splits along X, and each child along the other axis than its parent. The "
               "axis is bits 30 and 31 of the link."});
  }
  return at(place,
            "says that its right child is node " + to_string(lab::target_of(node)) +
                ", but that is node " + to_string(place.right(tree.leaf_size).node),
            why_right_is(lab::target_of(node), place, tree.leaf_size));
}

Violation bad_split(const Tree& tree, const Place& place, const Box& left, const Box& right) {
  const float position = tree.nodes[place.node].position;
  const float left_most = lab::along(left.max, place.axis());
  const float right_least = lab::along(right.min, place.axis());
  const std::string axis = axis_name(place.axis());
  if (left_most > right_least) {
    return at(place,
              "does not halve its points along " + axis + ": the left child has one at " +
                  text_of(left_most) + ", and the right child one at " + text_of(right_least),
              why_not_halved(tree, place));
  }
  const bool is_between = position > left_most && position < right_least;
  return at(place,
            "has the position " + text_of(position) + ", but that must be the least " + axis +
                " in its right child, " + text_of(right_least),
            {"position",
             position == left_most ? "It is the greatest in the left child."
             : is_between          ? "It lies between the two halves."
                                   : "",
             "The position is the coordinate of element count / 2 of the ordered range. Read it "
             "before the children reorder their points."});
}

}  // namespace kdtree
