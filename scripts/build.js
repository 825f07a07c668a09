import { buildCommand, buildConsole, buildSdkTypes } from "./prepare.js";

buildCommand();
buildSdkTypes();
buildConsole();
