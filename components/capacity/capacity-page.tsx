"use client";

import { Calculator } from "lucide-react";
import { parseAsString, parseAsStringLiteral, useQueryState, useQueryStates } from "nuqs";
import { useState } from "react";
import { EmptyState } from "@/components/ui/empty-state";
import { Skeleton } from "@/components/ui/loaded";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { FIELD_NAMES, questionOf, type Source, withLabels } from "./fields";
import { QuestionForm } from "./question-form";
import { SavedPlans, SavedPlansLink } from "./saved-plans";
import { SizingReport } from "./sizing-report";
import { useSizing } from "./use-sizing";

const VALUES = Object.fromEntries(FIELD_NAMES.map((name) => [name, parseAsString]));
const SOURCE = parseAsStringLiteral(["history", "numbers", "file"]).withDefault("history");

const FIRST_STEPS: Record<Source, string> = {
  history:
    "Choose a queue, and its real arrivals and run times are played against pools of each size.",
  numbers: "Type how many tasks arrive, how long one runs and how long one may wait.",
  file: "Choose a CSV or JSON Lines file with a row for each arrival. It never leaves this browser.",
};

export function CapacityPage() {
  const [source, setSource] = useQueryState("source", SOURCE);
  const [values, setValues] = useQueryStates(VALUES, { history: "push" });
  const [{ file, turn }, setAsked] = useState({ file: null as File | null, turn: 0 });
  const question = questionOf(source, values);
  const { data, error, isFetching } = useSizing(question, source === "file" ? file : null, turn);

  function answer() {
    if (isFetching) {
      return <Skeleton />;
    }
    if (error) {
      return <Notice tone="bad">{withLabels(error.message)}</Notice>;
    }
    return data ? (
      <SizingReport sizing={data} question={question} />
    ) : (
      <EmptyState icon={Calculator} title="Nothing planned yet">
        {FIRST_STEPS[source]}
      </EmptyState>
    );
  }

  return (
    <>
      <PageHeader title="Capacity" about="How many workers keep tasks within their wait target?">
        <SavedPlansLink />
      </PageHeader>
      <div className="grid items-start gap-4 lg:grid-cols-[19rem_minmax(0,1fr)]">
        <QuestionForm
          source={source}
          values={values}
          needsAdvice={error?.message.includes("--") ?? false}
          onSource={(chosen) => void setSource(chosen)}
          onSubmit={(typed, chosen) => {
            void setValues(typed);
            setAsked({ file: chosen, turn: turn + 1 });
          }}
        />
        <div className="flex min-w-0 flex-col gap-4">{answer()}</div>
      </div>
      <SavedPlans />
    </>
  );
}
