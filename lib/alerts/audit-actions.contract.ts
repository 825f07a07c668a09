export const ALERT_ACTIONS = {
  "alert.acknowledge": "Acknowledge alert",
};
