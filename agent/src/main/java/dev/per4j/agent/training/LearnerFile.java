package dev.per4j.agent.training;

import dev.per4j.io.FormatVersion;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Reads learner.bin, which Ape-X runs of format 1 have in place of a plan, settings and a
 * checkpoint. Such a run gets those files when it goes on.
 */
final class LearnerFile {
  /** What every such run had. Its actors' ladder of epsilons is centred on 0.4^4.5. */
  private static final String SETTINGS =
      """
      {"steps": 2000000, "environments": 1, "maxEpisodeSteps": 0, "scaleInputs": false,
       "hidden": [64, 64], "learningRate": 0.004, "finalLearningRateFactor": 1, "doubleQ": true,
       "dueling": false, "loss": "huber", "maxGradientNorm": 10, "batchSize": 256,
       "learningStarts": 1000, "trainInterval": 8, "gradientSteps": 1, "targetInterval": 200,
       "tau": 1, "finalEpsilon": 0.0162, "explorationSteps": 0, "replay": "proportional",
       "gamma": 0.99, "nStep": 10, "alpha": 0.6, "priorityEpsilon": 1e-6, "beta": 0.4,
       "annealingSteps": 1e18, "evaluationInterval": 400, "evaluationEpisodes": 5,
       "confirmationEpisodes": 100, "keepBest": false}
      """;

  private static final Map<String, Double> MARGINS =
      Map.of("CartPole-v0", 3.0, "CartPole-v1", 19.0, "MountainCar-v0", 4.4, "Acrobot-v1", 4.0);

  private LearnerFile() {}

  static Path in(Path folder) {
    return folder.resolve("learner.bin");
  }

  /** Returns what run.json would say. Only a finished run has a summary with its options. */
  static Map<String, Object> plan(RunFolder folder) throws IOException {
    Map<String, Object> settings = Json.parse(SETTINGS);
    Map<String, Object> plan = new LinkedHashMap<>(Map.of(Json.VERSION_KEY, 1));
    try (DataInputStream in = open(folder)) {
      String env = in.readUTF();
      plan.putAll(Map.of("env", env, "actors", 4, "state", "open", "settings", settings));
      settings.putAll(
          Map.of("seed", in.readLong(), "solvedMargin", MARGINS.getOrDefault(env, 0.0)));
    }
    Map<String, Object> summary = folder.summary();
    if (summary.get("settings") instanceof Map<?, ?> options) {
      for (String key : List.of("capacity", "steps", "actors", "shards")) {
        if (options.get(key) instanceof Number value) {
          (key.equals("capacity") || key.equals("steps") ? settings : plan).put(key, value);
        }
      }
      settings.put("stopWhenSolved", !Objects.equals(options.get("keepGoing"), true));
      if (summary.get("steps") instanceof Number taken
          && options.get("steps") instanceof Number planned
          && taken.longValue() < planned.longValue()) {
        plan.put("state", "solved");
      }
    }
    return plan;
  }

  /** Brings a new run to where the learner was. The file holds no transitions. */
  static void restore(RunFolder folder, Run run) throws IOException {
    try (DataInputStream in = open(folder)) {
      in.readUTF();
      in.readLong(); // The seed.
      run.experience.readState(in);
      long episodes = in.readLong();
      in.skipNBytes(2L * Long.BYTES); // The episodes' steps, and the length of their table.
      double seconds = in.readDouble();
      run.agent.readState(in);
      run.meter.startAt(run.step(), run.agent.updates(), episodes, seconds);
    }
  }

  private static DataInputStream open(RunFolder folder) throws IOException {
    DataInputStream in = Checkpointer.read(in(folder.path()));
    FormatVersion.check(in(folder.path()), in.readInt(), 1);
    return in;
  }
}
