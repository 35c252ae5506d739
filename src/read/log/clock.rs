//! Stamps to instants, without inventing a year or a zone.

use chrono::{DateTime, Datelike, NaiveDate};

use crate::base::Micros;
use crate::base::stamp::{Date, MonthDay, Stamp, midnight};

/// A collector that stamps a line later than this is replaying an old log.
const LIVE_DELAY: Micros = Micros::seconds(3);
const LEAP_DAY: MonthDay = MonthDay { month: 2, day: 29 };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    pub at: Micros,
    /// If so, `at` counts from 1970. If not, `Calendar::shift` relates it to other files.
    pub has_year: bool,
    /// The minutes that the log's clock is ahead of UTC. If known, `at` is in UTC.
    pub zone: Option<i16>,
}

impl Moment {
    pub fn utc(at: Micros) -> Self {
        Self { at, has_year: true, zone: Some(0) }
    }

    /// Nothing, unless the stamp has a full date.
    pub fn dated(stamp: Stamp) -> Option<Self> {
        Some(Self { at: stamp.instant()?, has_year: true, zone: stamp.zone.map(minutes) })
    }
}

fn minutes(zone: Micros) -> i16 {
    (zone.0 / Micros::MINUTE.0) as i16
}

/// The day called `date` that is closest to `near`.
fn nearest(date: MonthDay, near: NaiveDate) -> NaiveDate {
    (near.year() - 4..=near.year() + 4)
        .filter_map(|year| NaiveDate::from_ymd_opt(year, date.month, date.day))
        .min_by_key(|day| (day.to_epoch_days() - near.to_epoch_days()).abs())
        .unwrap_or(near)
}

/// The days of one file whose dates have no year. 29 February exists only if the file shows it.
#[derive(Clone, Debug, Default)]
pub struct Calendar {
    first: Option<(MonthDay, Micros)>,
    /// The first stamp that has no date at all.
    first_time_of_day: Option<Micros>,
    latest: Option<(MonthDay, Micros)>,
    year: i64,
    leap_years: Vec<i64>,
}

impl Calendar {
    #[inline]
    fn midnight(&mut self, date: MonthDay) -> Micros {
        match self.latest {
            Some((latest, midnight)) if latest == date => midnight,
            _ => self.turn_to(date),
        }
    }

    fn turn_to(&mut self, date: MonthDay) -> Micros {
        const DAYS_BEFORE: [i64; 12] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];
        let ordinal = |date: MonthDay| DAYS_BEFORE[date.month as usize - 1] + i64::from(date.day);
        if let Some((latest, _)) = self.latest {
            self.year += (ordinal(latest) - ordinal(date)) / 183;
        }
        if date == LEAP_DAY
            && let Err(at) = self.leap_years.binary_search(&self.year)
        {
            self.leap_years.insert(at, self.year);
        }
        let passed = self.year + i64::from(date.month > 2);
        let leap_days = self.leap_years.partition_point(|&year| year < passed) as i64;
        let midnight = Micros::seconds((self.year * 365 + leap_days + ordinal(date)) * 86_400);
        self.latest = Some((date, midnight));
        self.first.get_or_insert((date, midnight));
        midnight
    }

    /// An instant to line up files by when none has a year. Any year with the right February does.
    pub fn stand_in<'a>(calendars: impl Iterator<Item = &'a Self> + Clone) -> Micros {
        let leap = calendars.clone().any(|calendar| !calendar.leap_years.is_empty());
        let first = calendars.filter_map(|calendar| calendar.first).next();
        let (year, date) = if leap { (2004, Some(LEAP_DAY)) } else { (2002, first.map(|f| f.0)) };
        date.and_then(|date| NaiveDate::from_ymd_opt(year, date.month, date.day))
            .map_or(Micros::ZERO, midnight)
    }

    /// What to add to this file's yearless instants to put them in the year around `near`.
    pub fn shift(&self, near: Micros) -> Micros {
        match (self.first, DateTime::from_timestamp_micros(near.0)) {
            (Some((date, counted)), Some(near)) => {
                midnight(nearest(date, near.date_naive())) - counted
            }
            _ => self.first_time_of_day.map_or(Micros::ZERO, |time| {
                Micros::seconds(((near - time).share_of(Micros::DAY).round() as i64) * 86_400)
            }),
        }
    }

    pub fn has_dates(&self) -> bool {
        self.first.is_some()
    }
}

#[derive(Clone, Default)]
pub struct Timekeeper {
    pub calendar: Calendar,
    /// Set once a klog record has come in an envelope with a year.
    dated: Option<DatedKlog>,
    /// The latest instant of stamps that give only the time of day.
    dateless: Micros,
}

#[derive(Clone)]
struct DatedKlog {
    date: MonthDay,
    day: NaiveDate,
    midnight: Micros,
    /// What turns klog's local time into UTC.
    correction: Micros,
    /// What the previous record's envelope showed that to be, if it was stamped live.
    observed: Option<Micros>,
}

impl Timekeeper {
    pub fn of_stamp(&mut self, stamp: Stamp) -> Moment {
        let at = match stamp.date {
            Date::Full(_) => return Moment::dated(stamp).expect("the date is full"),
            Date::Yearless(date) => self.calendar.midnight(date) + stamp.time,
            Date::Unknown => {
                self.calendar.first_time_of_day.get_or_insert(stamp.time);
                let today = Micros(self.dateless.0 - self.dateless.0 % Micros::DAY.0) + stamp.time;
                let past_midnight = self.dateless - today > Micros::DAY.scaled(0.5);
                self.dateless = if past_midnight { today + Micros::DAY } else { today };
                self.dateless
            }
        };
        Moment { at, has_year: false, zone: None }
    }

    /// klog's own time is the precise one. An envelope adds only the year and the zone.
    #[inline]
    pub fn of_klog(&mut self, date: MonthDay, time: Micros, envelope: Option<&Stamp>) -> Moment {
        if envelope.is_none() && self.dated.is_none() {
            let at = self.calendar.midnight(date) + time;
            return Moment { at, has_year: false, zone: None };
        }
        self.of_dated_klog(date, time, envelope)
    }

    fn of_dated_klog(&mut self, date: MonthDay, time: Micros, envelope: Option<&Stamp>) -> Moment {
        let is_first = self.dated.is_none();
        let state = match &mut self.dated {
            Some(state) if state.date == date => state,
            state => {
                let day = match (envelope.map(|stamp| stamp.date), &state) {
                    (Some(Date::Full(near)), _) => nearest(date, near),
                    (_, state) => nearest(date, state.as_ref().map_or(NaiveDate::MIN, |s| s.day)),
                };
                let (correction, observed) =
                    state.as_ref().map_or((Micros::ZERO, None), |s| (s.correction, s.observed));
                state.insert(DatedKlog { date, day, midnight: midnight(day), correction, observed })
            }
        };
        let local = state.midnight + time;
        let utc =
            envelope.and_then(|stamp| Moment::dated(*stamp)).filter(|moment| moment.zone.is_some());
        let observed = utc.and_then(|utc| zone_difference(utc.at - local));
        // Two live stamps in a row: in a replayed log, one can look live by chance.
        match (state.observed, observed) {
            (Some(before), Some(now)) => state.correction += now - before,
            (None, Some(now)) if is_first => state.correction = now,
            _ => {}
        }
        state.observed = observed;
        Moment {
            at: local + state.correction,
            has_year: true,
            zone: observed.map(|_| minutes(-state.correction)),
        }
    }
}

/// The skew between two clocks, if a difference of zones explains it.
fn zone_difference(skew: Micros) -> Option<Micros> {
    let difference = skew.rounded_to(Micros::QUARTER_HOUR);
    let is_a_zone = difference.abs() <= Micros::seconds(14 * 3600);
    (is_a_zone && (skew - difference).abs() <= LIVE_DELAY).then_some(difference)
}
