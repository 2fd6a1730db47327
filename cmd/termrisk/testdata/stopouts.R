# Aalen-Johansen over enrolled, away and graduated, by terms since entry, with R's survival package:
#   termrisk table --data midfield | Rscript stopouts.R
library(survival)

rows <- read.csv(file("stdin"))
rows$at <- 2 * as.integer(substr(rows$term, 1, 4)) + endsWith(rows$term, "FA")
end <- max(rows$at)
rows$entry <- ave(rows$at, rows$student_id, FUN = min)
rows$back <- ave(rows$at, rows$student_id, FUN = function(at) c(at[-1], NA))
rows <- rows[rows$outcome != "", ]
enrolled <- with(rows, data.frame(student_id, from = at - entry, to = at - entry + 0.5 + 0.5 * (outcome == "stayed"),
  state = c(stayed = "censored", left = "away", graduated = "graduated")[outcome]))
away <- with(rows[rows$outcome == "left", ], data.frame(student_id, from = at - entry + 0.5,
  to = ifelse(is.na(back), end, back) - entry, state = ifelse(is.na(back), "censored", "enrolled")))
spells <- rbind(enrolled, away)
spells$state <- factor(spells$state, c("censored", "enrolled", "away", "graduated"))
fit <- survfit(Surv(from, to, state) ~ 1, spells, id = student_id, se.fit = FALSE)
cat("graduated in the end:", tail(fit$pstate[, fit$states == "graduated"], 1), "\n")

followed <- rows[rows$entry <= end - 16, ]
cat("plain count of those followed for 8 years:", sum(followed$outcome == "graduated") / length(unique(followed$student_id)), "\n")
