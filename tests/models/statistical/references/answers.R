# Makes records.csv, and R's answers for it in r.csv. Run it in this folder: Rscript answers.R
set.seed(8)
n <- 300
d <- data.frame(
  age = round(runif(n, 18, 70)), income = round(rlnorm(n, 10, 0.5)), dose = round(runif(n, 0.5, 12), 3),
  region = sample(c("east", "north", "south"), n, TRUE), plan = sample(c("a", "b"), n, TRUE),
  gappy = ifelse(runif(n) < 0.2, NA, round(rnorm(n, 5), 2)), weight = sample(1:4, n, TRUE)
)
d$months <- 12 * d$age + 3
s <- with(d, 0.04 * age + income / 3e4 - 0.15 * dose + (region == "north") - 0.5 * (plan == "b") - 1.7)
d$spend <- round(50 + 20 * s + rnorm(n, 0, 10), 2)
d$buys <- ifelse(runif(n) < plogis(s), "yes", "no")
d$grade <- as.character(cut(s + rlogis(n), c(-Inf, -0.7, 0.7, Inf), c("g1", "g2", "g3")))
d$polynomial <- round(with(d, 3 - 4 * dose + 1.1 * dose^2 - 0.06 * dose^3) + rnorm(n), 4)
d$exponential <- round(40 * exp(-0.3 * d$dose) + rnorm(n, 0, 0.5), 4)
d$logarithmic <- round(2 + 5 * log(d$dose) + rnorm(n, 0, 0.2), 4)
d$power <- round(3 * d$dose^0.6 + rnorm(n, 0, 0.1), 4)
d$logistic <- round(20 / (1 + exp((6 - d$dose) / 1.2)) + rnorm(n, 0, 0.5), 4)
write.csv(d, "records.csv", row.names = FALSE, na = "", quote = FALSE)

d$filled <- ifelse(is.na(d$gappy), mean(d$gappy, na.rm = TRUE), d$gappy)
out <- NULL
add <- function(case, figure, values) out <<- rbind(out, data.frame(case, figure, value = sprintf("%.15g", values)))
tests <- function(case, fit) {
  found <- coef(summary(fit))
  for (column in 1:4) add(case, c("estimate", "error", "ratio", "p")[column], found[, column])
  add(case, "fitted", head(fitted(fit), 20))
}
inputs <- "~ age + income + dose + region + plan + filled + is.na(gappy) + months"
for (suffix in c("", "_weighted")) {
  w <- if (suffix == "") rep(1, n) else d$weight
  fit <- lm(paste("spend", inputs), d, weights = w)
  case <- paste0("lm", suffix)
  tests(case, fit)
  add(case, "fit", with(summary(fit), c(sigma, r.squared, adj.r.squared, fstatistic[1])))
  fit <- glm(paste("factor(buys)", inputs), binomial, d, weights = w)
  # glm takes its standard errors from the last iteration but one, so start it again at its answer.
  fit <- update(fit, etastart = predict(fit))
  case <- paste0("glm", suffix)
  tests(case, fit)
  add(case, "fit", c(fit$deviance, fit$null.deviance, fit$aic))
}
# A multinomial model is a Poisson one with a level for each record.
x <- diag(3)[, -1] %x% model.matrix(~ age + dose + region, d)
fit <- glm(c(outer(d$grade, c("g1", "g2", "g3"), "==")) ~ 0 + x + factor(rep(1:n, 3)), poisson)
found <- coef(summary(update(fit, etastart = predict(fit))))[1:ncol(x), ]
add("multinomial", "estimate", found[, 1])
add("multinomial", "error", found[, 2])

curves <- list(
  polynomial = list(polynomial ~ a + b * dose + c * dose^2 + e * dose^3, list(a = 1, b = 1, c = 1, e = 1)),
  exponential = list(exponential ~ a * exp(b * dose), list(a = 30, b = -0.2)),
  logarithmic = list(logarithmic ~ a + b * log(dose), list(a = 1, b = 1)),
  power = list(power ~ a * dose^b, list(a = 2, b = 0.5)),
  logistic = list(logistic ~ a / (1 + exp((b - dose) / c)), list(a = 18, b = 5, c = 1))
)
control <- list(tol = 1e-7, nDcentral = TRUE)
for (name in names(curves)) tests(name, nls(curves[[name]][[1]], d, curves[[name]][[2]], control))
tests("power_weighted", nls(curves$power[[1]], d, curves$power[[2]], control, weights = weight))
write.csv(out, "r.csv", row.names = FALSE, quote = FALSE)
