export const ACCESS_ACTIONS = {
  "user.add": "Add user",
  "user.change_role": "Change role",
  "user.reset_password": "Reset password",
  "user.remove": "Remove user",
  "token.create": "Create token",
  "token.revoke": "Revoke token",
};
