package dev.per4j.cluster;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.per4j.cluster.Endpoint.Role;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.PoisonPill;
import org.apache.pekko.actor.Props;
import org.apache.pekko.cluster.Cluster;
import org.jspecify.annotations.Nullable;

/** A Pekko actor system in the learner's cluster, with one actor that runs an endpoint. */
final class Transport implements AutoCloseable {
  private static final String SYSTEM = "per4j";
  private static final int GRACE_SECONDS = 3;
  private static final int STOP_SECONDS = 30;

  private final ActorSystem system;
  private volatile String lastWarning = "";

  private Transport(ActorSystem system) {
    this.system = system;
  }

  /** Forms a new cluster, in which this node alone watches the others. */
  static Transport ofLearner(NodeOptions options, Duration failureTimeout, Endpoint endpoint)
      throws IOException {
    Map<String, Object> settings = new HashMap<>();
    settings.put("pekko.cluster.failure-detector.acceptable-heartbeat-pause", failureTimeout);
    settings.put("pekko.cluster.failure-detector.monitored-by-nr-of-members", 1 << 20);
    Transport transport = start(options, options.learner, settings, null, endpoint);
    Cluster cluster = Cluster.get(transport.system);
    cluster.join(cluster.selfAddress());
    return transport;
  }

  /** Keeps trying to join the learner's cluster. */
  static Transport ofMember(NodeOptions options, Role role, Endpoint endpoint) throws IOException {
    if (options.learner.port() == 0) {
      throw new IllegalArgumentException("the learner's port must be the one that it listens on");
    }
    if (options.own.host().equals(HostPort.LOOPBACK)
        && !options.learner.host().equals(HostPort.LOOPBACK)) {
      throw new IllegalArgumentException(
          "the learner at "
              + options.learner
              + " cannot answer a node that listens on 127.0.0.1; give this machine's own name");
    }
    Transport transport = start(options, options.own, new HashMap<>(), role, endpoint);
    Address learner = new Address("pekko", SYSTEM, options.learner.host(), options.learner.port());
    Cluster.get(transport.system).joinSeedNodes(List.of(learner));
    return transport;
  }

  private static Transport start(
      NodeOptions options,
      HostPort own,
      Map<String, Object> settings,
      @Nullable Role role,
      Endpoint endpoint)
      throws IOException {
    Config config = config(options.tls, own, settings);
    Transport transport;
    try {
      transport =
          new Transport(ActorSystem.create(SYSTEM, config, Transport.class.getClassLoader()));
    } catch (RuntimeException e) {
      Throwable cause = e;
      while (cause.getCause() != null) {
        cause = cause.getCause();
      }
      throw new IOException("cannot listen on " + own + ": " + cause.getMessage(), e);
    }
    transport.system.actorOf(
        Props.create(
            EndpointActor.class,
            () -> new EndpointActor(endpoint, role, options, text -> transport.lastWarning = text)),
        "endpoint");
    return transport;
  }

  private static Config config(@Nullable Tls tls, HostPort own, Map<String, Object> settings) {
    String artery = "pekko.remote.artery.";
    settings.put(artery + "canonical.hostname", own.host());
    settings.put(artery + "canonical.port", own.port());
    if (tls != null) {
      String engine = artery + "ssl.config-ssl-engine.";
      settings.put(artery + "transport", "tls-tcp");
      settings.put(engine + "key-store", tls.keyStore().toString());
      settings.put(engine + "trust-store", tls.trustStore().toString());
      for (String secret : List.of("key-store", "key", "trust-store")) {
        settings.put(engine + secret + "-password", tls.password());
      }
    } else if (!own.host().equals(HostPort.LOOPBACK)) {
      throw new IllegalArgumentException(
          "listening on "
              + own.host()
              + " needs mutual TLS, so give a key store and a trust store; without them only"
              + " 127.0.0.1 is allowed");
    }
    return ConfigFactory.parseMap(settings)
        .withFallback(ConfigFactory.parseResources(Transport.class, "pekko.conf"))
        .withFallback(ConfigFactory.defaultReferenceUnresolved(Transport.class.getClassLoader()))
        .resolve();
  }

  /** Returns HOST:PORT, with the port that was really bound. */
  String address() {
    return EndpointActor.hostPort(Cluster.get(system).selfAddress());
  }

  /** Returns what Pekko last complained of, which is often why a node cannot join; or "". */
  String lastWarning() {
    return lastWarning;
  }

  /** Completes once the actor system has stopped, for whatever reason. */
  CompletableFuture<?> stopped() {
    return system.getWhenTerminated().toCompletableFuture();
  }

  @Override
  public void close() {
    system.terminate();
    awaitStop(GRACE_SECONDS);
    if (!stopped().isDone()) {
      // Pekko keeps its port until every stream has ended, which one over TLS may never do.
      system
          .actorSelection("/system/remoting-terminator")
          .tell(PoisonPill.getInstance(), ActorRef.noSender());
      awaitStop(STOP_SECONDS);
    }
  }

  private void awaitStop(int seconds) {
    stopped().copy().completeOnTimeout(null, seconds, TimeUnit.SECONDS).join();
  }
}
