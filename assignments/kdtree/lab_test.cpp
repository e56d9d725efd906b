// The checker against a tree worked out independently, the students' program, and the picture.
#include <bit>

#include "checker.hpp"
#include "testing/catch.hpp"
#include "testing/labs.hpp"

namespace kdtree {
namespace {

using gpulab::plugin::Array;
using gpulab::testing::says;
using gpulab::testing::StudentFolder;

struct Answer {
  std::vector<Point> points{{1, 6}, {4, 3}, {6, 5}, {7, 4}, {8, 1}, {5, 7}, {2, 2}, {3, 8}};
  std::uint32_t leaf_size = 2;
  std::vector<std::uint32_t> words{0x40a00000, 4,          0x40c00000, 0x40000003, 2,
                                   0xc0000000, 2,          0xc0000002, 0x40a00000, 0x40000006,
                                   2,          0xc0000004, 2,          0xc0000006};
  std::vector<std::uint32_t> order{6, 1, 0, 7, 4, 3, 2, 5};
  Box bounds{{1, 1}, {8, 8}};

  [[nodiscard]] std::string verdict() const {
    return TreeProblem(points, leaf_size)
        .check({{"nodes", Array::of(words)},
                {"order", Array::of(order)},
                {"bounds", Array::scalar(bounds)}})
        .value_or("right");
  }
};

std::uint32_t counted_nodes(std::uint32_t n, std::uint32_t leaf_size) {
  return n <= leaf_size
             ? 1
             : 1 + counted_nodes(n / 2, leaf_size) + counted_nodes(n - (n / 2), leaf_size);
}

}  // namespace

TEST_CASE("The count of nodes is what the recursion makes", "[kdtree]") {
  int wrong = 0;
  for (std::uint32_t leaf_size = 1; leaf_size < 20; ++leaf_size) {
    for (std::uint32_t n = 0; n < 600; ++n) {
      wrong += lab::kd_node_count(n, leaf_size) != counted_nodes(n, leaf_size) ? 1 : 0;
    }
  }
  CHECK(wrong == 0);
  CHECK(lab::kd_node_count((1U << 29U) - 1, 1) == (1U << 30U) - 3);
  CHECK(lab::kd_node_count(5, UINT32_MAX) == 1);
}

TEST_CASE("A right tree passes, in any order within its leaves", "[kdtree]") {
  CHECK(Answer{}.verdict() == "right");
  CHECK(Answer{.order = {1, 6, 7, 0, 3, 4, 5, 2}}.verdict() == "right");
  CHECK(Answer{{}, 8, {0, 0xc0000000}, {}, {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}}}
            .verdict() == "right");
}

TEST_CASE("Ties may fall either way, and the two zeros are equal", "[kdtree]") {
  const std::uint32_t zero = GENERATE(0U, 0x80000000U);
  const std::uint32_t first = GENERATE(0U, 1U);
  CHECK(Answer{{{-0.0F, 1}, {0.0F, 2}},
               1,
               {zero, 2, 1, 0xc0000000, 1, 0xc0000001},
               {first, 1 - first},
               {{0.0F, 1}, {-0.0F, 2}}}
            .verdict() == "right");
}

TEST_CASE("Every bit of every node matters", "[kdtree]") {
  int passed = 0;
  for (std::size_t bit = 0; bit < 32 * Answer{}.words.size(); ++bit) {
    Answer answer;
    answer.words[bit / 32] ^= 1U << (bit % 32);
    passed += answer.verdict().starts_with("node " + std::to_string(bit / 64) + " (") ? 0 : 1;
  }
  CHECK(passed == 0);
}

TEST_CASE("The first bad node is named with its path and its rule", "[kdtree]") {
  CHECK(Answer{.order = {6, 1, 0, 7, 4, 2, 3, 5}}.verdict() ==
        "node 4 (root, right; 4 points from order[4]) does not halve its points along Y: the left "
        "child has one at 5, and the right child one at 4.");
  Answer answer;
  answer.words[11] = 4;
  answer.words[12] = 3;
  CHECK_THAT(answer.verdict(),
             says("node 5 (root, right, left; 2 points from order[4]) must be a leaf"));
  answer.words[0] = std::bit_cast<std::uint32_t>(NAN);
  CHECK_THAT(answer.verdict(), says("node 0 (root; 8 points from order[0]) has the position nan"));
}

TEST_CASE("The order must be a permutation, and the bounds tight", "[kdtree]") {
  CHECK_THAT((Answer{.order = {6, 6, 0, 7, 4, 3, 2, 5}}.verdict()),
             says("order[1] is 6, and so is order[0]"));
  CHECK_THAT((Answer{.order = {6, 1, 0, 7, 4, 3, 2, 8}}.verdict()), says("only 8 points"));
  CHECK_THAT((Answer{.bounds = {{1, 1}, {8, 9}}}.verdict()), says("should be (1, 1) to (8, 8)"));
  CHECK_THAT((Answer{.bounds = {{NAN, 1}, {8, 8}}}.verdict()), says("bounds"));
}

TEST_CASE("A started folder, once solved, reads points as people save them", "[kdtree]") {
  const StudentFolder folder("kdtree", "openmp/handout");
  REQUIRE(folder
              .run("make && ./kdtree data/eight.txt - | cmp - data/eight.tree.txt && ./kdtree "
                   "data/spiral_500.txt - 8 | cmp - data/spiral_500.tree.txt")
              .status == 0);
  const auto bounds_in = [&](const std::string& content) {
    gpulab::write_file(folder.path() / "in.txt", content);
    return folder
        .run(
            "echo kept > out.txt; ./kdtree in.txt out.txt 2> said.txt || cat said.txt; head -1 "
            "out.txt")
        .output;
  };
  for (const char* saved : {"1.5 2\n-3 4\n", "\uFEFF1.5,2\r\n\r\n-3, 4", "1,5;2;;\r-3;4;;\r;;;\r",
                            "\"1,5\",\"2\"\n\"-3\",\"4\"\n", "+1.5\t2E0\n# a remark\n-3.0\t4\n",
                            "Points for week 3\n\nX,Y\n1.5,2\n-3,4\n", "y x\n2 1.5\n4 -3\n"}) {
    CAPTURE(saved);
    CHECK(bounds_in(saved) == "bounds -3 2 1.5 4\n");
  }
  CHECK(bounds_in("") == "bounds inf inf -inf -inf\n");
  CHECK_THAT(bounds_in("1,5 2,5\n"),
             says("in.txt:1: this row has 4 values") && says("decimal commas") && says("kept"));
  CHECK_THAT(bounds_in("l.5 2\n3 4\n"), says("in.txt:1: \"l.5\" is not a finite number"));
  CHECK_THAT(bounds_in("1 2\nNaN 4\n"), says("in.txt:2: \"nan\""));
  CHECK_THAT(bounds_in(std::string("\xFF\xFE"
                                   "1\0\n\0",
                                   6)),
             says("UTF-16"));
}

TEST_CASE("In the picture, a cell leads to its node and a node to its cell", "[kdtree][slow]") {
  if (gpulab::testing::skips_without("chromium")) return;
  CHECK(StudentFolder("kdtree", "openmp/handout")
            .in_browser(R"(
    all('#nodes tbody tr')[1].dispatchEvent(new MouseEvent('mouseenter'));
    const seen = [$('#about').textContent, all('.within').length, all('circle[r="4"]').length];
    const box = $('#cells').getBoundingClientRect();
    $('#cells').dispatchEvent(new PointerEvent('pointermove', {clientX: box.right - 4, clientY: box.top + 4}));
    return [...seen, $('.chosen td').textContent];
  )",
                        "--case n=16,leaf=2") == "Node 1 (root, left) holds 8 points.,7,8,14");
  CHECK_THAT(StudentFolder("kdtree", "mistakes/openmp_relative_link")
                 .in_browser("return $('#about').textContent"),
             says("Node 1 (root, left)") && says("first that breaks a rule"));
  CHECK_THAT(StudentFolder("kdtree", "mistakes/openmp_erases_leaf_mark")
                 .in_browser("return $('#about').textContent"),
             says("first that breaks a rule"));
}

}  // namespace kdtree
