export const ACCESS_ACTIONS = {
  "user.add": "Add user",
  "user.change_role": "Change role",
  "user.change_password": "Change password",
  "user.reset_password": "Reset password",
  "user.rename": "Rename user",
  "user.remove": "Remove user",
  "token.create": "Create token",
  "token.revoke": "Revoke token",
};
