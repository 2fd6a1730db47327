# Fits the default model with R's glm, from the output of termrisk table, for fit_test.go:
#   termrisk table --data DIR | Rscript glm.R DIR/termrisk.yaml THROUGH INPUT... > glm-NAME.json
arguments <- commandArgs(trailingOnly = TRUE)
terms <- sub(".*id: ([^,]+),.*", "\\1", grep("id: ", readLines(arguments[1]), value = TRUE))
rows <- read.csv(file("stdin"), na.strings = "")
train <- !is.na(rows$departed) & match(rows$term, terms) <= match(arguments[2], terms)

departures <- tapply(rows$departed[train], rows$term_index[train], sum)
own <- as.numeric(names(departures)[departures >= 5])
x <- outer(pmax(findInterval(rows$term_index, own), 1), seq_along(own), "==") + 0
last <- c(own[-1] - 1, max(rows$term_index[train]))
colnames(x) <- paste0("term_index ", own, ifelse(last > own, paste0("-", last), ""))
add <- function(to, name, values) cbind(to, matrix(values, dimnames = list(NULL, name)))
indicators <- NULL
for (name in arguments[-(1:2)]) {
  values <- rows[[name]]
  if (is.character(values)) {
    for (level in names(sort(-table(values[train])))[-1]) x <- add(x, paste0(name, "=", level), values == level)
  } else {
    x <- add(x, name, ifelse(is.na(values), mean(values[train], na.rm = TRUE), values))
    if (anyNA(values[train])) indicators <- add(indicators, paste(name, "missing"), is.na(values))
  }
}
x <- cbind(x, indicators)
x <- x[, !is.na(lm.fit(x[train, ], rows$departed[train])$coefficients)]
fit <- glm(rows$departed[train] ~ 0 + x[train, ], binomial, control = glm.control(epsilon = 1e-13))
estimates <- setNames(split(unname(coef(summary(fit))[, 1:2]), seq_len(ncol(x))), colnames(x))
hazards <- plogis(drop(x %*% coef(fit)))
cat(jsonlite::toJSON(list(estimates = estimates, every_10000th_hazard = hazards[seq(1, nrow(x), 10000)]), digits = 10, pretty = TRUE), "\n")
