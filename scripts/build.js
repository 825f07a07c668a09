import { buildCommand, buildConsole } from "./prepare.js";

buildCommand();
buildConsole();
