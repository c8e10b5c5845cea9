# peers.R FOLDER HORIZON [FILE.csv:FREQUENCY]...: forecasts the last fifth of some series by nnetar and by a linear
# autoregression, each with its defaults. For each series it writes NAME.csv with the values, and NAME.peers.csv with a
# row for each origin and step ahead. An origin is the number of values that a forecast is shown.
suppressMessages(library(forecast))
arguments <- commandArgs(trailingOnly = TRUE)
folder <- arguments[1]
horizon <- as.integer(arguments[2])
most_origins <- 100

bundled <- c("AirPassengers", "co2", "nottem", "UKgas", "UKDriverDeaths", "USAccDeaths", "ldeaths", "JohnsonJohnson",
             "austres", "BJsales", "wineind", "gas", "woolyrnq")
series <- sapply(bundled, get, simplify = FALSE)
for (given in arguments[-(1:2)]) {
  file <- sub(":[0-9]+$", "", given)
  series[[sub("\\.csv$", "", basename(file))]] <- ts(read.csv(file)$value, frequency = as.integer(sub(".*:", "", given)))
}

for (name in names(series)) {
  values <- as.numeric(series[[name]])
  until <- function(end) ts(values[1:end], frequency = frequency(series[[name]]))
  known <- floor(0.8 * length(values))
  set.seed(1)
  network <- nnetar(until(known))
  linear <- ar(values[1:known])
  last <- length(values) - horizon
  rows <- lapply(seq(known, last, by = ceiling((last - known + 1) / most_origins)), function(origin) {
    data.frame(origin = origin, step = 1:horizon,
               nnetar = as.numeric(forecast(nnetar(until(origin), model = network), h = horizon)$mean),
               linear = as.numeric(predict(linear, values[1:origin], n.ahead = horizon)$pred))
  })
  write.csv(data.frame(value = values), file.path(folder, paste0(name, ".csv")), row.names = FALSE)
  write.csv(do.call(rbind, rows), file.path(folder, paste0(name, ".peers.csv")), row.names = FALSE)
}
