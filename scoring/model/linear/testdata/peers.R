# Writes peers.json, the answers that peers_test.go expects: Rscript peers.R > peers.json
i <- 1:1500
d <- data.frame(index = i %% 4 + 1, a = 10 + 3 * sin(1.7 * i), b = as.numeric(i %% 7 < 2), noise = cos(0.9 * i))
draw <- (i * i * 7919 + i * 104729) %% 10007 / 10007
hazard <- plogis(1 - 0.3 * d$index - 0.2 * d$a + 0.7 * d$b)
d$outcome <- factor(ifelse(draw < 0.7 * hazard, "left", ifelse(draw < hazard, "transferred", ifelse(draw > 0.9, "graduated", "stayed"))),
                    c("stayed", "left", "transferred", "graduated"))
d$y <- as.numeric(draw < hazard)
columns <- c("a", "b", "noise")
exactly <- glm.control(epsilon = 1e-14, maxit = 100)
answer <- function(slopes, errors, hazards) list(slopes = unname(slopes[columns]), errors = unname(errors[columns]), hazards = unname(hazards[1:8]))
of_glm <- function(fit, hazards = fitted(fit)) answer(coef(fit), sqrt(diag(vcov(fit))), hazards)
with_baselines <- function(slopes) {
  fitted(glm(y ~ factor(index), binomial("cloglog"), d, offset = drop(as.matrix(d[columns]) %*% slopes[columns]), control = exactly))
}
out <- list(logistic = of_glm(glm(y ~ factor(index) + a + b + noise, binomial, d, control = exactly)))

fit <- glm(y ~ factor(index) + a + b + noise, poisson, d, control = exactly)
out$pem <- of_glm(fit, with_baselines(coef(fit)))
fit <- survival::coxph(survival::Surv(index - 1, index, y) ~ a + b + noise, d, ties = "efron", eps = 1e-11)
out$cox <- answer(coef(fit), sqrt(diag(vcov(fit))), with_baselines(coef(fit)))

# glm's errors for this link use the expected information, and termrisk's the observed, so none are given.
fit <- glm(y ~ index + a + b + noise, binomial("cloglog"), d, control = exactly)
out$gompertz <- answer(coef(fit), NULL, fitted(fit))
given <- function(p) glm(y ~ a + b + noise, binomial("cloglog"), d, offset = log(index^p - (index - 1)^p), control = exactly)
fit <- given(optimize(function(p) deviance(given(p)), c(0.2, 2), tol = 1e-9)$minimum)
out$weibull <- answer(coef(fit), NULL, fitted(fit))

x <- model.matrix(~ factor(index) + a + b + noise, d)[, -1]
for (alpha in 0:1) { # glmnet rescales these penalty factors to a mean of one, so its 0.01 is our 0.02
  fit <- glmnet::glmnet(x, d$y, "binomial", alpha = alpha, lambda = 0.01, penalty.factor = rep(0:1, each = 3), thresh = 1e-16)
  out[[c("ridge", "lasso")[alpha + 1]]] <- answer(coef(fit)[, 1], NULL, predict(fit, x, type = "response")[, 1])
}
fit <- nnet::multinom(outcome ~ factor(index) + a + b + noise, d, reltol = 1e-14, trace = FALSE)
out$competing <- answer(coef(fit)["left", ], sqrt(diag(vcov(fit)))[paste0("left:", columns)] |> setNames(columns), rowSums(fitted(fit)[, 2:3]))
cat(jsonlite::toJSON(lapply(out, Filter, f = length), digits = 12, pretty = TRUE), "\n")
