package io.icemirror.targetsql;

import io.icemirror.core.apply.Target;
import io.icemirror.core.apply.Views;
import io.icemirror.sql.session.UserSql;

/** A target that is a SQL database, and so has views and runs users' statements. */
public interface SqlTarget extends Target, Views, UserSql {}
