# Fits each kind's R peer on the tables that ours.go wrote. It prints the peer's AUC and fit time and,
# where there is one right answer, the largest difference between its hazards and ours.
#
#   apt-get install r-cran-survival r-cran-glmnet r-cran-nnet r-cran-ranger
#   Rscript bench/models/peers.R WORK [KIND...]

arguments <- commandArgs(trailingOnly = TRUE)
if (length(arguments) == 0) stop("usage: Rscript peers.R WORK [KIND...]")
work <- arguments[1]
read <- function(name) read.csv(file.path(work, paste0(name, ".csv")))
train <- read("train")
test <- read("test")

departures <- tapply(train$departed, train$index, sum)
own <- as.numeric(names(departures)[departures >= 5])
baseline_of <- function(rows) factor(pmax(findInterval(rows$index, own), 1), seq_along(own))
train$baseline <- baseline_of(train)
test$baseline <- baseline_of(test)

# Aliased columns go, as they do in termrisk: yes-or-no columns before the others.
columns <- grep("^[xb][0-9]+_", names(train), value = TRUE)
kept <- c(grep("^x", columns, value = TRUE), grep("^b", columns, value = TRUE))
kept <- intersect(kept, names(na.omit(coef(lm(reformulate(c("baseline", kept), "departed"), train)))))
formula_of <- function(terms, response = "departed") reformulate(c(terms, kept), response)
design <- function(rows) model.matrix(formula_of("baseline"), rows)[, -1]
exactly <- glm.control(epsilon = 1e-12)

# Hazards from log hazard ratios, with the baselines fitted again.
with_baselines <- function(slopes) {
  train$score <- drop(as.matrix(train[kept]) %*% slopes[kept])
  test$score <- drop(as.matrix(test[kept]) %*% slopes[kept])
  predict(glm(departed ~ baseline + offset(score), binomial("cloglog"), train, control = exactly), test, "response")
}

shrunk <- function(alpha, heaviest) {
  x <- design(train)
  free <- ifelse(colnames(x) %in% kept, 1, 0)
  # glmnet rescales the penalty factors to a mean of one.
  lambdas <- exp(seq(log(heaviest), log(1e-5), length.out = 16)) * mean(free)
  fit <- glmnet::cv.glmnet(x, train$departed, family = "binomial", alpha = alpha, lambda = lambdas,
                           penalty.factor = free, foldid = train$student %% 5 + 1)
  function() drop(predict(fit, design(test), s = "lambda.min", type = "response"))
}

# The terms that each row is followed for, at most four, and whether the last is a departure.
landmarks <- function() {
  n <- nrow(train)
  ends <- which(train$outcome != "stayed" | c(diff(train$student) != 0, TRUE))
  end <- ends[findInterval(seq_len(n) - 1, ends) + 1]
  terms <- end - seq_len(n) + 1
  survival::Surv(pmin(terms, 4), train$departed[end] == 1 & terms <= 4)
}

forest <- function(y, ...) {
  ranger::ranger(x = train[c(columns, "index")], y = y, num.trees = 100, replace = FALSE, seed = 1, verbose = FALSE, ...)
}

# Each peer fits, and returns a function that gives the test rows' hazards.
peers <- list(
  logistic = list("glm", TRUE, function() {
    fit <- glm(formula_of("baseline"), binomial, train)
    function() predict(fit, test, "response")
  }),
  ridge = list("glmnet", FALSE, function() shrunk(0, 1)),
  lasso = list("glmnet", FALSE, function() shrunk(1, 0.05)),
  weibull = list("glm and optimize", TRUE, function() {
    at <- function(shape, rows) transform(rows, rise = log(index^shape - (index - 1)^shape))
    given <- function(shape) glm(formula_of("offset(rise)"), binomial("cloglog"), at(shape, train), control = exactly)
    shape <- optimize(function(shape) deviance(given(shape)), c(0.2, 2), tol = 1e-6)$minimum
    function() predict(given(shape), at(shape, test), "response")
  }),
  gompertz = list("glm", TRUE, function() {
    fit <- glm(formula_of("index"), binomial("cloglog"), train, control = exactly)
    function() predict(fit, test, "response")
  }),
  cox = list("survival", TRUE, function() {
    fit <- survival::coxph(formula_of(NULL, "survival::Surv(index - 1, index, departed)"), train, ties = "efron")
    function() with_baselines(coef(fit))
  }),
  "competing-risks" = list("nnet", FALSE, function() {
    fit <- nnet::multinom(formula_of("baseline", "outcome"), train, maxit = 500, trace = FALSE)
    function() rowSums(predict(fit, test, "probs")[, intersect(fit$lev, c("left", "transferred")), drop = FALSE])
  }),
  forest = list("ranger", FALSE, function() {
    fit <- forest(train$departed, max.depth = 9, min.node.size = 100)
    function() predict(fit, test, verbose = FALSE)$predictions
  }),
  csf = list("ranger", FALSE, function() {
    fit <- forest(landmarks(), splitrule = "maxstat", max.depth = 10, min.node.size = 100, oob.error = FALSE)
    function() 1 - predict(fit, test, verbose = FALSE)$survival[, 1]
  })
)

# Within each calendar term, averaged with departures as weights.
auc <- function(hazards) {
  each <- sapply(split(seq_along(hazards), test$term), function(rows) {
    left <- test$departed[rows] == 1
    c((mean(rank(hazards[rows])[left]) - (sum(left) + 1) / 2) / sum(!left), sum(left))
  })
  each <- each[, is.finite(each[1, ])]
  weighted.mean(each[1, ], each[2, ])
}

cat("kind,peer,peer_auc,our_auc,peer_fit_seconds,largest_difference\n")
for (kind in if (length(arguments) > 1) arguments[-1] else names(peers)) {
  peer <- setNames(peers[[kind]], c("name", "exact", "fit"))
  times <- NULL
  while (is.null(times) || length(times) < 3 && times[1] < 2) {
    times <- c(times, system.time(predict_test <- peer$fit())[["elapsed"]])
  }
  theirs <- predict_test()
  ours <- read(kind)$hazard
  difference <- if (peer$exact) sprintf("%.1e", max(abs(theirs - ours))) else ""
  cat(sprintf("%s,%s,%.4f,%.4f,%.3f,%s\n", kind, peer$name, auc(theirs), auc(ours), median(times), difference))
}
