# Times C5.0 and rpart on a CSV whose target is `y`: a line of name, seconds and size for each work named.
# C5.0 is timed by the C program's own clock, which leaves out R's conversion of the table to text. That clock
# moves in steps of 0.1 s, so the processor time of the call into C is taken instead where it rounds to the same.
# Usage: Rscript peers.R TABLE.csv LEAST_SECONDS WORK...
arguments <- commandArgs(trailingOnly = TRUE)
table <- as.data.frame(data.table::fread(arguments[1], na.strings = "", stringsAsFactors = TRUE))
library(rpart)

in_c <- NA
c50 <- getS3method("C5.0", "default", envir = asNamespace("C50"))
environment(c50) <- list2env(parent = asNamespace("C50"), list(.C = function(...) {
  list(...)
  in_c <<- sum(system.time(result <- base::.C(...), gcFirst = FALSE)[1:2])
  result
}))

fit <- function(work) {
  if (startsWith(work, "c50")) {
    model <- c50(
      table[names(table) != "y"], table$y, rules = work == "c50-rules",
      trials = if (work == "c50-boost") 10 else 1, control = C50::C5.0Control(subset = FALSE)
    )
    clock <- as.numeric(sub(".*Time: ([0-9.]+) secs.*", "\\1", model$output))
    # The size as printed: the R package's own count includes empty leaves.
    size <- regmatches(model$output, regexec("([0-9]+) +[0-9]+\\( *[0-9.]+%\\)", model$output))[[1]][2]
    return(c(min(max(in_c, clock - 0.05), clock + 0.05), as.numeric(size)))
  }
  seconds <- system.time(model <- rpart(
    y ~ ., table, cp = 0, minsplit = 20, minbucket = 7, maxcompete = 0,
    xval = if (work == "cart-folds") 10 else 0
  ))[["elapsed"]]
  c(seconds, sum(model$frame$var == "<leaf>"))
}

for (work in arguments[-(1:2)]) {
  runs <- rbind(fit(work))
  while (nrow(runs) < 5 && sum(runs[, 1]) < as.numeric(arguments[2])) runs <- rbind(runs, fit(work))
  cat(work, mean(runs[, 1]), runs[1, 2], "\n")
}
