# Times C5.0 and rpart on a CSV whose target is `y`: a line of name, seconds and size for each work named.
# C5.0 is timed by the C program's own clock, which leaves out R's conversion of the table to text.
# Usage: Rscript peers.R TABLE.csv WORK...
arguments <- commandArgs(trailingOnly = TRUE)
table <- as.data.frame(data.table::fread(arguments[1], na.strings = "", stringsAsFactors = TRUE))
for (work in arguments[-1]) {
  if (startsWith(work, "c50")) {
    model <- C50::C5.0(
      table[names(table) != "y"], table$y, rules = work == "c50-rules",
      trials = if (work == "c50-boost") 10 else 1, control = C50::C5.0Control(subset = FALSE)
    )
    seconds <- as.numeric(sub(".*Time: ([0-9.]+) secs.*", "\\1", model$output))
    size <- model$size[1]
  } else {
    library(rpart)
    seconds <- system.time(model <- rpart(
      y ~ ., table, cp = 0, minsplit = 20, minbucket = 7, maxcompete = 0,
      xval = if (work == "cart-folds") 10 else 0
    ))[["elapsed"]]
    size <- sum(model$frame$var == "<leaf>")
  }
  cat(work, seconds, size, "\n")
}
