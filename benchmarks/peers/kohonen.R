# kohonen.R WINES.csv: for each of R's rules at its defaults, the least seconds of three and the quantisation error.
library(kohonen)
wines <- scale(as.matrix(read.csv(commandArgs(TRUE)[1], sep = ";")[, 1:11]))
wines <- wines * sqrt(nrow(wines) / (nrow(wines) - 1)) # neurite's standard deviation divides by the rows.
for (mode in c("batch", "online")) {
  runs <- sapply(1:3, function(seed) {
    set.seed(seed)
    seconds <- system.time(map <- som(wines, somgrid(20, 20), mode = mode))[["elapsed"]]
    c(seconds, mean(sqrt(rowSums((wines - getCodes(map)[map$unit.classif, ])^2))))
  })
  cat(mode, min(runs[1, ]), min(runs[2, ]), "\n")
}
