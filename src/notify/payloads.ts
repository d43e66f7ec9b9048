import type { TargetType } from '../config/user.js';
import { noticeText, HEADLINES, type NoticeMessage } from './notice.js';
import { jsonPayload, type Payload } from './post.js';

/** ntfy turns more than 4,096 bytes into an attachment; Slack advises 4,000 characters; Teams takes 28 KB of card. */
const TEXT_BYTES = 3800;
/** Discord refuses more than 2,000 characters; the headline and the fence take the rest. */
const DISCORD_BYTES = 1900;
const DISCORD_SUPPRESS_EMBEDS = 1 << 2;
const ZERO_WIDTH_SPACE = '\u200b';

function webhook(message: NoticeMessage): Payload {
  return jsonPayload({ schema: 'signalbox.notification.v1', ...message });
}

/** Users' text goes in the body alone, which ntfy shows as plain text. */
function ntfy(message: NoticeMessage): Payload {
  const needsSomeone = message.event === 'task_halted' || message.event === 'authorization_needed';
  return {
    headers: {
      'content-type': 'text/plain; charset=utf-8',
      title: HEADLINES[message.event],
      priority: needsSomeone ? 'high' : 'default',
    },
    body: noticeText(message, TEXT_BYTES),
  };
}

/** Slack writes mentions and links as `<…>`. Escaping stops a task's title from pinging a channel. */
function slack(message: NoticeMessage): Payload {
  const text = noticeText(message, TEXT_BYTES).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return jsonPayload({
    text: `${HEADLINES[message.event]}\n${text}`,
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
  });
}

/** A code block shows markup as typed, as long as no run of backticks closes it. */
function discord(message: NoticeMessage): Payload {
  const text = noticeText(message, DISCORD_BYTES, (value) => value.replace(/`(?=`)/g, '`' + ZERO_WIDTH_SPACE));
  return jsonPayload({
    content: [`**${HEADLINES[message.event]}**`, '```', text, '```'].join('\n'),
    allowed_mentions: { parse: [] },
    flags: DISCORD_SUPPRESS_EMBEDS,
  });
}

/** A TextBlock renders Markdown and a TextRun does not, so users' text goes in runs. */
function teams(message: NoticeMessage): Payload {
  const lines = noticeText(message, TEXT_BYTES).split('\n');
  const card = {
    $schema: 'http://adaptivecards.io/schemas/adaptive-card.json',
    type: 'AdaptiveCard',
    version: '1.2',
    body: [
      { type: 'TextBlock', text: HEADLINES[message.event], weight: 'Bolder', wrap: true },
      ...lines.map((text) => ({ type: 'RichTextBlock', inlines: [{ type: 'TextRun', text }] })),
    ],
  };
  return jsonPayload({
    type: 'message',
    attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', contentUrl: null, content: card }],
  });
}

export const PAYLOADS: Record<TargetType, (message: NoticeMessage) => Payload> = {
  webhook,
  ntfy,
  slack,
  discord,
  teams,
};
