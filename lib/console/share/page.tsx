import { Heading } from "../parts/page.tsx";
import { t } from "../preferences.ts";
import { href } from "../route.ts";
import { Export } from "./export.tsx";
import { Import } from "./import.tsx";

export const SharePage = ({ isImport }: { isImport: boolean }) => (
  <>
    <Heading
      title={t("Share", "分享")}
      text={t(
        "A scheduled prompt travels as a short text, without your folders or model.",
        "定时提示可以导出为一段文本，不包含你的文件夹和模型。",
      )}
    >
      <div class="toggles">
        <a href={href("share")} aria-current={isImport ? undefined : "page"}>
          {t("Export", "导出")}
        </a>
        <a href={href("share", "import")} aria-current={isImport ? "page" : undefined}>
          {t("Import", "导入")}
        </a>
      </div>
    </Heading>
    {isImport ? <Import /> : <Export />}
  </>
);
