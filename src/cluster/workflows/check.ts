import { proxyActivities } from "@temporalio/workflow";
import type { CheckActivities, CheckOrder, CheckReport } from "../activities/check.ts";

// The check and its hooks have their own time limits, which the machine enforces.
const { runCheck } = proxyActivities<CheckActivities>({
  startToCloseTimeout: "30 days",
  heartbeatTimeout: "15 seconds",
  retry: { initialInterval: "500 milliseconds", maximumInterval: "5 seconds", maximumAttempts: 10 },
});

export function check(order: CheckOrder): Promise<CheckReport> {
  return runCheck(order);
}
