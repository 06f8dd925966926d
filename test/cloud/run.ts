// `npm run test:cloud`: installs the pinned emulator and linter once, then runs the suite.
import { runOffline } from "../support/offline.ts";
import { pythonTools } from "../support/python-tools.ts";

process.exitCode = runOffline("cloud", { XTA_TEST_PYTHON: pythonTools("ministack==1.5.33", "cfn-lint==1.64.0") });
