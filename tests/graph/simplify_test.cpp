#include "../support.hpp"

#include <neurite/graph/graph.hpp>
#include <neurite/graph/network_form.hpp>
#include <neurite/graph/simplify.hpp>

#include <vector>

namespace {

using simplified_numbers = std::vector<double>;

TEST_CASE("affine operations fold into the dense layer between them, and idle ones go") {
    nn::graph_definition graph{.inputs = 2};
    graph.add(nn::op::affine{{2, 3}, {1, -1}});
    graph.add(nn::op::softmax{}, {0});
    graph.add(nn::op::dense{{1, {5, 7}, {}}}, {1});
    graph.add(nn::op::affine{{-2}, {0.5}});
    graph.add(nn::op::activation{"tanh"});
    graph.add(nn::op::affine{{1}, {0}});
    graph = nn::detail::graphs::simplified(graph);
    REQUIRE(graph.operations.size() == 2);
    CHECK(graph.operations[0].layer()->weights == simplified_numbers{-20, -42});
    CHECK(graph.operations[0].layer()->biases == simplified_numbers{4.5}); // -2 (5 - 7) + 0.5
    CHECK(graph.operations[1].from == std::vector<std::size_t>{1});
}

TEST_CASE("a large origin is subtracted before anything is multiplied") {
    nn::graph_definition graph{.inputs = 2};
    graph.add(nn::op::affine{{1, 1}, {-1e6, 0}});
    graph.add(nn::op::affine{{0.5, 2}, {0, 0}});
    graph.add(nn::op::dense{{1, {3, 1}, {0.25}}});
    graph = nn::detail::graphs::network_form(graph);
    REQUIRE(graph.operations.size() == 2);
    CHECK(graph.operations[0].layer()->weights == simplified_numbers{1, 0, 0, 1});
    CHECK(graph.operations[0].layer()->biases == simplified_numbers{-1e6, 0});
    CHECK(graph.operations[1].layer()->weights == simplified_numbers{1.5, 2});
}

TEST_CASE("a shift is not folded where later operations would magnify its rounding") {
    nn::graph_definition graph{.inputs = 2};
    graph.add(nn::op::affine{{1, 1}, {-1, -1}});
    graph.add(nn::op::dense{{1, {0.3, 0.7}, {1e-9}}});
    CHECK(nn::detail::graphs::simplified(graph).operations.size() == 1);
    graph.add(nn::op::activation{"relu"});
    graph.add(nn::op::affine{{1e9}, {0}});
    CHECK(nn::graph{nn::detail::graphs::simplified(graph)}({1, 1})[0] == test::near(1, 1e-6));
}

TEST_CASE("a scale is not folded into the difference of two inputs") {
    nn::graph_definition graph{.inputs = 2};
    graph.add(nn::op::dense{{1, {1, -1}}});
    graph.add(nn::op::affine{{0.3}, {0.1}});
    CHECK(nn::graph{nn::detail::graphs::simplified(graph)}({16'000'001, 16'000'000})[0] == test::near(0.4, 1e-6));
}

TEST_CASE("gathers fuse with each other, and with a dense layer only if they leave no input out") {
    nn::graph_definition graph{.inputs = 3};
    const std::size_t last = graph.add(nn::op::gather{{2}});
    graph.add(nn::op::gather{{0, 1}}, {0});
    graph.add(nn::op::gather{{0, 2, 1}}, {last, graph.last()});
    graph.add(nn::op::dense{{1, {1, 10, 100}}});
    CHECK(nn::detail::graphs::simplified(graph).operations.at(0).layer()->weights == simplified_numbers{100, 10, 1});
    graph.operations[1].what = nn::op::gather{{1, 1}};
    CHECK(nn::graph{nn::detail::graphs::simplified(graph)}({test::nan, 2, 3})[0] == 223);
}

TEST_CASE("dense layers on one value are summed into one, and a skip keeps what it reads") {
    nn::graph_definition graph{.inputs = 2};
    graph.add(nn::op::dense{{1, {1, 2}, {3}}}, {0});
    graph.add(nn::op::dense{{1, {4, 8}, {}}}, {0});
    const std::size_t both = graph.add(nn::op::sum{{2, 0.5}}, {1, 2});
    graph.add(nn::op::activation{"relu"});
    graph.add(nn::op::sum{{1, 1}}, {graph.last(), both});
    graph = nn::detail::graphs::network_form(graph);
    REQUIRE(graph.operations.size() == 4);
    CHECK(graph.operations[0].layer()->weights == simplified_numbers{4, 8});
    CHECK(graph.operations[0].layer()->biases == simplified_numbers{6});
    CHECK(graph.operations[1].layer()->weights == simplified_numbers{1});
    CHECK(graph.operations[3].from == std::vector<std::size_t>{3, 1});
}

} // namespace
