# Writes lifetable.csv, the life table of rows.csv by R's survival package.
library(survival)

rows <- read.csv("rows.csv")
last <- rows[!duplicated(rows$student, fromLast = TRUE), ]
exits <- c("left", "transferred", "graduated", "deceased")
km <- survfit(Surv(term_index, outcome %in% exits[1:2]) ~ 1, last, conf.type = "log-log")
aj <- survfit(Surv(term_index, factor(outcome, c("stayed", exits))) ~ 1, last)
table <- data.frame(km$time, km$n.risk, km$n.event, km$surv, km$surv * km$std.err, km$lower, km$upper, km$cumhaz, aj$pstate[, -1])
names(table) <- c("term_index", "at_risk", "departed", "survival", "std_error", "low", "high", "cumulative_hazard", exits)
write.csv(table, "lifetable.csv", row.names = FALSE, quote = FALSE)
