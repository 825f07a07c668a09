export const ALERT_ACTIONS = {
  "alert.acknowledge": "Acknowledge alert",
  "alert.silence": "Silence alerts",
  "alert.unsilence": "End silence",
  "alert_rule.tune": "Tune alert rule",
  "alert_rule.reset": "Reset alert rule",
  "destination.add": "Add destination",
  "destination.test": "Test destination",
  "destination.remove": "Remove destination",
};
