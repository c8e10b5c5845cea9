#pragma once

// The settings by which `fit` trains and mixes its members. Errors are mean squares, in standard units or in
// probabilities. A decay is added, times the squared weights, to the sum of the rows' losses, so that one value suits
// any number of rows.

#include <array>
#include <cstddef>

namespace neurite::detail::fitting::recipe {

/// The most stages of any kind of member, and so of the search.
inline constexpr std::size_t most_stages = 12;

/// A linear model. For squared error it is solved exactly, and else it is trained as the shallow members are.
struct linear {
    static constexpr std::size_t most_inputs = 400;
    /// The ridges that are tried, over the number of rows.
    static constexpr double least_ridge = 1e-10;
    static constexpr double most_ridge = 1e3;
    static constexpr double ridge_step = 1.5;
    /// In the first, all inputs count alike.
    static constexpr std::size_t weightings = 3;
    /// Where whole groups or later rows are held out, these are tried too.
    static constexpr std::array strong_ridges{0.03, 0.3, 3.0, 30.0};
    static constexpr double first_decay = 81;

    /// Networks are used only if they lower its held-out error by the least share, and by more than chance does. That
    /// is so many standard errors, or the error of so many rows, or the great share, whichever is least.
    static constexpr double least_gain = 0.01;
    static constexpr double standard_errors = 1.5;
    static constexpr double rows_by_chance = 20;
    static constexpr double great_gain = 0.5;
};

/// One hidden layer, trained on the full batch under a weight decay that is relaxed stage by stage.
struct shallow {
    static constexpr std::size_t units = 16;
    /// More rows support twice the units.
    static constexpr std::size_t rows_for_more_units = 2000;
    static constexpr std::size_t members_per_fold = 3;
    /// Beyond either of these, a fold has one member, which trains for `long_epochs`.
    static constexpr std::size_t many_rows = 5000;
    static constexpr std::size_t many_inputs = 1000;

    static constexpr double first_decay = 9;
    /// A softmax's outputs need larger weights.
    static constexpr double first_decay_for_classes = 3;
    static constexpr double relaxation = 3;
    static constexpr std::size_t epochs = 60;
    /// How many stages may pass with no fall in the error.
    static constexpr std::size_t patience = 2;

    /// Below this error the noise is low, and `long_epochs` and a stage more of patience pay.
    static constexpr double low_noise = 0.1;
    /// Weights that keep their signs are slower to train, and always take these.
    static constexpr std::size_t long_epochs = 150;

    /// Data are clean while the error is below this, and either negligible or near the training loss.
    static constexpr double clean = 0.003;
    static constexpr double negligible = 1e-4;
    static constexpr double near_training_loss = 3;
    static constexpr double clean_relaxation = 40;
    static constexpr std::size_t clean_epochs = 200;
    /// With no rows to hold out, this only makes the solution unique.
    static constexpr double token_decay = 1e-9;
};

/// Weights that must keep their signs, for a column's direction.
struct signed_weights {
    /// The width of the rounded corner of |v|, which a trainer moves in place of such a weight.
    static constexpr double corner = 0.3;
    static constexpr double least_start = 1e-3;
};

/// When a method that factors a matrix of the parameters is worth its cost.
struct second_order {
    static constexpr std::size_t few_parameters = 300;
    /// Parameters² × errors, for one factor.
    static constexpr double most_products = 3e8;
    /// An epoch of Levenberg-Marquardt stands for this many of L-BFGS.
    static constexpr std::size_t epochs_saved = 5;
};

/// Automatic relevance determination, and the restart of silent units.
struct relevance {
    /// The least that an input is scaled by, so that it can come back.
    static constexpr double floor = 0.1;
    /// A unit is silent if its outgoing weights' squares sum to less.
    static constexpr double silent = 0.01;
    /// What a restarted unit's outgoing weights are multiplied by.
    static constexpr double restart_output = 0.1;
    /// The longest that its incoming weights start. Longer ones would spend a stage on paying off their penalty.
    static constexpr double restart_length = 2;
};

struct few_to_many {
    double few;
    double many;
};

/// Two hidden layers over piecewise-linear features, trained by AdamW.
struct deep {
    static constexpr std::size_t least_rows = 100;
    static constexpr std::size_t most_inputs = 1000;
    static constexpr std::size_t units = 64;

    /// Few inputs all matter, and reward fine detail. Of many, most are idle, and there is more noise to overfit. So
    /// each of these settings goes from its value for `few_inputs` to that for `many_inputs`, evenly in the logarithms.
    static constexpr double few_inputs = 8;
    static constexpr double many_inputs = 64;
    static constexpr few_to_many pieces{32, 8};
    static constexpr few_to_many ramp_height{2, 1};
    static constexpr few_to_many epochs_per_stage{30, 8};
    static constexpr few_to_many lasso{0.005, 0.1};
    static constexpr few_to_many dropout{0.05, 0.1};

    static constexpr std::size_t rows_per_piece = 12;
    /// The most rows times features. Past it an input gets fewer pieces.
    static constexpr double most_cells = 3e7;
    /// Knots are multiples of this many deviations, so that none is a row's own value.
    static constexpr double knot_grid = 1.0 / 64;
    /// A number that is this many interquartile ranges from its median is drawn in to 1/√2 of that.
    static constexpr double clip = 3;

    static constexpr double rate = 0.025;
    static constexpr double beta2 = 0.95;
    static constexpr double decoupled_decay = 0.1;
    static constexpr std::size_t stages = 10;
    /// A fold judges one network, but the mean of several overfits later, so the model takes them so many stages on.
    static constexpr std::size_t stages_more = 2;
    /// The most rows that a member meets in a stage, unless one epoch has more.
    static constexpr std::size_t rows_per_stage = 100'000;
    static constexpr std::size_t steps_per_epoch = 24;
    static constexpr std::size_t least_batch = 64;
    static constexpr std::size_t most_batch = 256;
};

/// Ridge regression on Laplacian radial units, whose inputs are weighted by the fit's own gradient.
struct kernel {
    static constexpr std::size_t least_rows = 100;
    static constexpr std::size_t most_inputs = 1000;
    static constexpr std::size_t most_centres = 1000;
    /// The most rows times centres², which is the cost of a fit, and centres times inputs, which is that of a
    /// prediction.
    static constexpr double most_products = 3e9;
    static constexpr std::size_t most_coordinates = 60'000;
    /// The most rows that it is fitted to, and that its gradients are taken from.
    static constexpr std::size_t most_rows = 20'000;
    static constexpr std::size_t rows_for_gradients = 200;
    /// The kernel's width, over the root mean square distance between two rows.
    static constexpr double bandwidth = 3;
    /// What is kept of the products of two inputs' slopes, the power of the metric that stretches a direction, and the
    /// most directions.
    static constexpr double off_diagonal = 0.35;
    static constexpr double metric_power = 0.4;
    static constexpr std::size_t most_directions = 60;
    /// Each weighting of the inputs has a stage for each ridge.
    static constexpr std::size_t weightings = 3;
    static constexpr std::array ridges{1e-1, 1e-2, 1e-3, 1e-4};
    /// Its scores for classes run from 0 to 1, and become logits by one of these factors.
    static constexpr std::array logit_factors{3.0, 4.5, 6.5, 9.0, 13.0, 18.0};
};

/// How the kinds are weighted.
struct blend {
    /// Weights are multiples of 1 / parts.
    static constexpr std::size_t parts = 6;
    /// Each kind must lower the error by this share to be kept.
    static constexpr double least_gain = 0.005;
    /// A trend goes on, or skewed columns stay as they are, if that multiplies the error by less than this.
    static constexpr double clearly_less = 0.9;
    /// A kind is given up once it has had some stages, is this many times worse than another, and is falling slowly.
    static constexpr std::size_t stages_of_grace = 4;
    static constexpr double far_behind = 5;
    static constexpr double slow_fall = 0.7;
};

/// What the later rows say of the time.
struct trend {
    static constexpr std::size_t most_rows = 2000;
    /// How many times of the training rows a prediction is averaged over.
    static constexpr std::size_t draws = 23;
    /// Dates of more importance are what the model is about, and keep their trend within the training rows.
    static constexpr double minor_share = 0.2;
};

/// A small network that learns from the full model.
struct student {
    /// Synthetic rows for each real one, and the least and the most in all.
    static constexpr std::size_t synthetic_per_row = 4;
    static constexpr std::size_t least_synthetic = 2000;
    static constexpr std::size_t most_synthetic = 20'000;
    /// The most synthetic rows times inputs.
    static constexpr std::size_t most_cells = 2'000'000;
    /// A synthetic row lies between a real one and the nearest of this many others.
    static constexpr std::size_t candidates = 32;
    /// How far towards that one each of its values may lie.
    static constexpr double reach = 0.6;
    /// The decay is the first plus the second times the teacher's error, since a noisier teacher has less to teach.
    static constexpr double least_decay = 1e-9;
    static constexpr double decay_per_error = 0.5;
    static constexpr std::size_t epochs = 600;
    static constexpr std::size_t epochs_after_pruning = 100;
};

/// Permutation importance.
struct importance {
    static constexpr std::size_t rounds = 3;
    /// About how many rows are predicted in all, and the least in one shuffle.
    static constexpr std::size_t predictions = 150'000;
    static constexpr std::size_t least_rows = 64;
    /// Of more columns than this, only those with the steepest slopes are shuffled.
    static constexpr std::size_t most_columns = 100;
    static constexpr std::size_t rows_for_slopes = 32;
};

/// How far a row is from the training rows.
struct novelty {
    static constexpr std::size_t most_numbers = 200;
    static constexpr std::size_t most_rows = 5000;
    static constexpr std::size_t most_clusters = 48;
    static constexpr std::size_t rows_per_cluster = 20;
    static constexpr std::size_t least_rows_in_cluster = 5;
    /// A cluster's centre is rounded to this many deviations, times the root of the number of columns.
    static constexpr double grid = 1.0 / 3;
    /// Added to each principal component's, so that none is magnified more than tenfold.
    static constexpr double least_variance = 0.01;
    /// The usual distance is this many times the one that this share of the rows are within.
    static constexpr double margin = 1.25;
    static constexpr double usual_share = 0.99;
    static constexpr double least_usual = 0.1;
};

/// Where the errors are larger.
struct noise {
    static constexpr std::size_t least_rows = 100;
    static constexpr std::size_t most_rows = 10'000;
    static constexpr std::size_t units = 8;
    static constexpr std::array decays{30.0, 10.0, 3.0, 1.0};
    static constexpr std::size_t epochs = 40;
    /// Added to an error's size over the mean size, before its logarithm is taken.
    static constexpr double floor = 0.3;
    /// The powers of the estimate that are tried, from the highest, and how they are judged.
    static constexpr std::array powers{1.5, 1.25, 1.0, 0.75, 0.5};
    static constexpr double level = 0.9;
    static constexpr double clearly_narrower = 0.98;
    /// The final model has more rows and members than a fold's. That saves it about this share of the gap between the
    /// held-out and the training mean squared error.
    static constexpr double saved_by_all_rows = 0.15;
    /// The errors are kept as at most this many quantiles.
    static constexpr std::size_t quantiles = 10'001;
    /// An interval of a higher level needs rows enough to measure it.
    static constexpr double extrapolated_level = 0.99;
};

/// The shares of the time left that the parts of a fit with a time limit may take.
struct time_shares {
    static constexpr double search = 0.6;
    /// Of the search's, for a linear model.
    static constexpr double linear = 0.2;
    /// Of the search's, where a student is to follow.
    static constexpr double teacher = 0.6;
    static constexpr double second_search = 0.4;
    static constexpr double finish = 0.7;
};

} // namespace neurite::detail::fitting::recipe
