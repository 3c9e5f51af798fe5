package dev.per4j.agent.training;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.per4j.agent.Actor;
import dev.per4j.agent.Dqn;
import dev.per4j.agent.Networks;
import dev.per4j.agent.Policy;
import dev.per4j.agent.Task;
import dev.per4j.agent.apex.ActorTeam;
import dev.per4j.agent.internal.network.Network;
import dev.per4j.gym.Environment;
import dev.per4j.gym.Goals;
import dev.per4j.gym.Space;
import dev.per4j.gym.http.RemoteEnvironment;
import dev.per4j.gym.origin.Origin;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.jspecify.annotations.Nullable;

/**
 * What decides a run beside its settings: the task, a user's network, and where the actors and the
 * transitions are. It makes the agent, and refuses a checkpoint that was made otherwise.
 */
final class Setup {
  /** DL4J takes an unset seed from the clock, and changes the others as a network is used. */
  private static final Set<String> IGNORED =
      Set.of("seed", "iterationCount", "epochCount", "variables");

  final Task task;
  final int maxSteps;

  /** How many inputs have units: none if they are pixels or one-hot. */
  final int measuredInputs;

  final @Nullable Goals goals;

  /** What run.json says of the run, for people and for grouping runs. */
  final Map<String, @Nullable Object> notes = new LinkedHashMap<>();

  private final Settings settings;
  private final Parts parts;
  private final @Nullable Model network;
  private final Map<String, String> facts = new LinkedHashMap<>();

  /** Compares itself with what {@link #write} wrote, if the run goes on. */
  Setup(Settings settings, Environment environment, Parts parts, @Nullable DataInputStream in)
      throws IOException {
    this.settings = settings;
    this.parts = parts;
    Map<String, Object> saved = in == null ? Map.of() : readFacts(in);
    Task plain = Task.of(environment).withFrameStack(settings.frameStack());
    if (environment instanceof RemoteEnvironment && "true".equals(saved.get("masks"))) {
      plain = plain.withMasks(); // In format 1, the buffer of every Gym task has masks.
    }
    Space space = environment.observationSpace();
    task = settings.scaleInputs() && space instanceof Space.Box b ? plain.withScaling(b) : plain;
    maxSteps =
        settings.maxEpisodeSteps() > 0 ? settings.maxEpisodeSteps() : Actor.timeLimit(environment);
    measuredInputs = task.frames() > 0 || space instanceof Space.Discrete ? 0 : task.inputSize();
    goals = environment.goals().orElse(null);
    if (parts.start() != null) {
      Policy.load(parts.start()).task().checkFits(environment);
    }
    network = parts.start() != null ? load(parts.start()) : parts.network();
    notes.putAll(RunFolder.notesOf(Origin.of(environment)));
    if (parts.learnFrom() != null) {
      notes.put("source", "given");
    }
    describe(space);
    notes.putAll(notesOf(facts));
    if (in != null) {
      Stream.concat(facts.keySet().stream(), saved.keySet().stream())
          .filter(key -> !Objects.equals(saved.get(key), facts.get(key)))
          .findFirst()
          .ifPresent(
              key -> {
                throw contradiction(key, fact(saved, key), fact(facts, key));
              });
    }
  }

  /** A loaded network keeps its layers, head and scaling, but learns at the run's rate. */
  private Model load(Path model) throws IOException {
    Model loaded = Networks.load(model);
    if (loaded instanceof MultiLayerNetwork stack) {
      stack.setLearningRate(settings.learningRate());
    } else {
      ((ComputationGraph) loaded).setLearningRate(settings.learningRate());
    }
    return loaded;
  }

  private static Object fact(Map<String, ?> facts, String key) {
    return Objects.requireNonNullElse(facts.get(key), "none");
  }

  static SettingException contradiction(Object subject, Object saved, Object given) {
    return new SettingException(
        "the run has %s %s, not %s; only %s can change", subject, saved, given, Setting.STEPS);
  }

  private void describe(Space space) {
    add("observations", space);
    if (space instanceof Space.Box box) {
      add("bounds with the hash", 31 * Arrays.hashCode(box.low()) + Arrays.hashCode(box.high()));
    }
    add("actions", task.actions());
    add("masks", task.masked());
    add("time limit", maxSteps);
    if (!parts.ownActors()) {
      add("actors", parts.shards() == null ? "on threads" : "with shards");
      notes.put("actors", parts.actors());
    }
    add("network", network == null ? "from the settings" : "given");
    if (network != null) {
      add("network", Json.parse(Network.of(network).toJson()));
    }
  }

  static Map<String, Object> readFacts(DataInputStream in) throws IOException {
    return Json.parse(in.readNBytes(in.readInt()));
  }

  /** Returns the task and the network in short. */
  static Map<String, String> notesOf(Map<String, ?> facts) {
    Map<String, ?> layers = new HashMap<>(facts);
    layers.keySet().removeIf(key -> !key.startsWith("network."));
    String hash = layers.isEmpty() ? "" : ", " + Integer.toHexString(layers.hashCode());
    Map<String, String> notes = new LinkedHashMap<>();
    notes.put("task", facts.get("observations") + " to " + facts.get("actions") + " actions");
    notes.put("network", facts.get("network") + hash);
    return notes;
  }

  /** Gives each leaf of parsed JSON its path as a name, so that a refusal can point at it. */
  private void add(String name, @Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      map.forEach(
          (key, part) -> {
            if (!IGNORED.contains(key.toString())) {
              add(name + "." + key, part);
            }
          });
    } else if (value instanceof List<?> list) {
      for (int i = 0; i < list.size(); i++) {
        add(name + "[" + i + "]", list.get(i));
      }
    } else if (value != null) {
      facts.put(name, value.toString());
    }
  }

  void write(DataOutputStream out) throws IOException {
    byte[] json = Json.print(facts).getBytes(UTF_8);
    out.writeInt(json.length);
    out.write(json);
  }

  Dqn newAgent(SplittableRandom seeds) {
    int outputs = task.actions() + (settings.dueling() ? 1 : 0);
    Model model =
        network != null
            ? network
            : Networks.convolutional(
                task,
                settings.conv(),
                settings.hidden(),
                outputs,
                settings.learningRate(),
                seeds.nextLong());
    return Dqn.builder(model, task)
        .threads(settings.threads())
        .doubleQ(settings.doubleQ())
        .dueling(settings.dueling())
        .loss(settings.loss())
        .maxGradientNorm(settings.maxGradientNorm())
        .targetInterval(0)
        .tau(settings.tau())
        .generalEngine(settings.engine() == Settings.Engine.DL4J)
        .seed(seeds.nextLong())
        .build();
  }

  /** Makes this process's actors, from number {@code first} on, of a job that has so many. */
  ActorTeam newTeam(Dqn model, int first, int total, long seed) {
    var team = new ActorTeam(model, total, maxSteps, settings.cutReturns());
    for (int i = first; i < first + parts.actors(); i++) {
      team.add(i, parts.environments(settings.environments()), seed + i);
    }
    return team;
  }
}
