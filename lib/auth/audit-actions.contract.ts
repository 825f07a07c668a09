export const ACCESS_ACTIONS = {
  "user.sign_in": "Sign in",
  "user.refuse_sign_in": "Sign-in refused",
  "user.sign_out": "Sign out",
  "user.add": "Add user",
  "user.change_role": "Change role",
  "user.change_password": "Change password",
  "user.reset_password": "Reset password",
  "user.rename": "Rename user",
  "user.suspend": "Suspend user",
  "user.remove": "Remove user",
  "token.create": "Create token",
  "token.revoke": "Revoke token",
};
