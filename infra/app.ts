import { App } from "aws-cdk-lib";
import { createStack } from "./stack.ts";

createStack(new App());
