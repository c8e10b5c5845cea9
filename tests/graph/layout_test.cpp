#include "../support.hpp"

#include <neurite/graph/evaluation.hpp>
#include <neurite/graph/graph.hpp>
#include <neurite/graph/layout.hpp>
#include <neurite/graph/network_form.hpp>

#include <string>
#include <vector>

namespace {

namespace graphs = nn::detail::graphs;

/// A layout of any nesting, in which all layers are dense.
class drawn_layout {
public:
    explicit drawn_layout(nn::seed start) : m_random{start} {
        add_layer(made.blocks, 4);
        add_blocks(made.blocks, 4, 3);
    }

    graphs::layout made{nn::scalar_type::float64, 3};

private:
    using kind = graphs::block_type::kind;

    /// Each of these returns the width that it ends in.
    std::size_t add_layer(graphs::block_type& to, std::size_t units) {
        to.add({kind::layer});
        made.layers.push_back({.name = "dense",
                               .units = units,
                               .activation = {m_random.below(2) == 0 ? "linear" : "tanh"},
                               .weights_per_unit = nn::dense<1>::weights_per_unit});
        return units;
    }

    std::size_t add_blocks(graphs::block_type& to, std::size_t width, int depth) {
        for (std::size_t left = m_random.below(4); left > 0; --left) {
            const std::size_t choice = m_random.below(depth > 0 ? 4 : 2);
            if (choice == 0) {
                width = add_layer(to, 1 + m_random.below(3));
            } else if (choice == 1) {
                const std::size_t first = m_random.below(width);
                width = 1 + m_random.below(width - first);
                to.add({kind::slice, first, width});
            } else if (choice == 2) {
                graphs::block_type skip{kind::skip};
                if (add_blocks(skip, width, depth - 1) != width || skip.parts.empty()) {
                    add_layer(skip, width);
                }
                to.add(skip);
            } else {
                width = add_branches(to, width, depth - 1);
            }
        }
        return width;
    }

    std::size_t add_branches(graphs::block_type& to, std::size_t width, int depth) {
        graphs::block_type all{kind::branches};
        std::size_t sum = 0;
        for (std::size_t left = 1 + m_random.below(3); left > 0; --left) {
            graphs::block_type branch;
            sum += add_blocks(branch, width, depth);
            all.add(branch);
        }
        to.add(all);
        return sum;
    }

    nn::generator m_random;
};

std::vector<double> plain_outputs(const nn::graph_definition& function) {
    const graphs::value_rows<double> x{function.inputs, test::flat(test::random_rows(4, function.inputs, 9))};
    return graphs::all_values<graphs::library_functions>(function, x).back().numbers;
}

nn::op::dense some_layer(std::size_t inputs, std::size_t units) {
    return {{units, test::flat(test::random_rows(inputs, units, units)), test::flat(test::random_rows(1, units, 7))}};
}

/// The type of a graph of dense layers, once a network of that type has been seen to compute the same.
std::string checked_type(const nn::graph_definition& function) {
    const nn::graph_definition form = graphs::network_form(function);
    graphs::layout found = graphs::layout_of(form).value();
    for (graphs::layer_type& each : found.layers) {
        each.weights_per_unit = each.is("dense") ? nn::dense<1>::weights_per_unit : nn::layer_norm::weights_per_unit;
    }
    const auto again = graphs::definition_of(found, graphs::numbers_for(found, form, false).parameters);
    CHECK(test::gap(plain_outputs(again), plain_outputs(function)) < 1e-12);
    return nn::detail::replaced(nn::detail::replaced(graphs::type_name(found), "nn::", ""), "act::", "");
}

} // namespace

TEST_CASE("any nesting of blocks is recovered from its graph, with its parameters") {
    const std::vector<double> numbers = test::flat(test::random_rows(20'000, 1, 1));
    for (std::uint64_t start = 0; start < 500; ++start) {
        const graphs::layout wanted = drawn_layout{start}.made;
        const nn::graph_definition function = graphs::definition_of(wanted, numbers);
        CHECK(graphs::type_name(graphs::layout_of(function).value()) == graphs::type_name(wanted));
        const std::vector<double> back = graphs::numbers_for(wanted, function, false).parameters;
        CHECK(std::equal(back.begin(), back.end(), numbers.begin()));
    }
}

TEST_CASE("heads that share layers lie in one branch, whatever the order of the operations and the outputs") {
    nn::graph_definition function{.scalar = nn::scalar_type::float64, .inputs = 2};
    const std::size_t actor = function.add(some_layer(2, 5));
    const std::size_t value = function.add(some_layer(2, 1), {0});
    const std::size_t hidden = function.add(nn::op::activation{"relu"}, {actor});
    const std::size_t spread = function.add(some_layer(5, 3), {hidden});
    const std::size_t mean = function.add(some_layer(5, 2), {hidden});
    const std::string heads = "network<double, input<2>, "
                              "branches<sequence<dense<5, relu>, branches<dense<2>, dense<3>>>, dense<1>>";
    function.add(nn::op::gather{{0, 1, 2, 3, 4, 5}}, {mean, spread, value});
    CHECK(checked_type(function) == heads + ">");
    function.operations.back().from = {mean, value, spread};
    CHECK(checked_type(function) == heads + ", branches<slice<0, 2>, slice<5, 1>, slice<2, 3>>>");
}

TEST_CASE("a scaled head and a constant output become layers") {
    nn::graph_definition function{.scalar = nn::scalar_type::float64, .inputs = 2};
    const std::size_t value = function.add(some_layer(2, 1));
    function.add(some_layer(2, 2), {0});
    function.add(nn::op::activation{"tanh"});
    const std::size_t action = function.add(nn::op::affine{{2, 3}, {0, 1}});
    function.add(nn::op::gather{{0, 1, 3, 2}, {-0.5}}, {action, value});
    CHECK(checked_type(function) ==
          "network<double, input<2>, branches<sequence<dense<2, tanh>, dense<2>>, dense<1>>, dense<4>>");
}

TEST_CASE("a layer normalisation has a type with any epsilon, with or without gains") {
    nn::graph_definition function{.scalar = nn::scalar_type::float64, .inputs = 2};
    function.add(some_layer(2, 3));
    function.add(nn::op::layer_norm{0.01});
    CHECK(checked_type(function) == "network<double, input<2>, dense<3>, layer_norm>");
    function.add(nn::op::affine{{2, 3, -1}, {0, 1, 0.5}});
    function.add(nn::op::activation{"relu"});
    CHECK(checked_type(function) == "network<double, input<2>, dense<3>, layer_norm, dense<3, relu>>");
}

TEST_CASE("skips that cross have no type, and nor has a graph that nests without end") {
    nn::graph_definition crossed{.inputs = 2};
    crossed.add(some_layer(2, 2));
    crossed.add(some_layer(2, 2));
    crossed.add(nn::op::sum{{1, 1}}, {0, 2});
    crossed.add(some_layer(2, 2));
    crossed.add(nn::op::sum{{1, 1}}, {1, 4});
    CHECK(!graphs::layout_of(crossed));

    nn::graph_definition deep{.inputs = 2};
    deep.add(some_layer(2, 2));
    for (int k = 0; k < 3000; ++k) {
        deep.add(nn::op::sum{{1, 1}}, {0, deep.last()});
    }
    CHECK(!graphs::layout_of(deep));
}
